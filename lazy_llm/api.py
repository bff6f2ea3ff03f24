"""All that an adapter imports. agents/contract.py explains what it must give."""

from lazy_llm.agents.contract import Adapter
from lazy_llm.agents.manifest import Manifest
from lazy_llm.agents.observation import Observation
from lazy_llm.conversation.turns import Turn, Unrecorded
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why
from lazy_llm.errors import LlmError
from lazy_llm.terminals.base import Screen
