"""All that an adapter imports. agents/contract.py explains what it must give."""
