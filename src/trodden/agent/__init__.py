"""An agent that works with a model, and with the memory where there is one."""

from trodden.agent.advice import Advice
from trodden.agent.loop import Agent, Attempt

__all__ = ["Advice", "Agent", "Attempt"]
