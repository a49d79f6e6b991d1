"""Models that suggest annotations: rules that people write, and learners trained on their work."""

from analysis.learners.files import BUILT_IN, dumps, load, loads
from analysis.learners.model import Model
from analysis.learners.registry import LEARNERS
from analysis.learners.rules.building import rules_model
from analysis.learners.rules.rule import Rule
from analysis.learners.training import can_learn, example, train

__all__ = [
    "BUILT_IN",
    "LEARNERS",
    "Model",
    "Rule",
    "can_learn",
    "dumps",
    "example",
    "load",
    "loads",
    "rules_model",
    "train",
]
