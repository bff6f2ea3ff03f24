"""The released name of `prefilter.Word`."""

from lazy_llm.conversation.prefilter import Word

Needle = Word
