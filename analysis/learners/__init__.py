"""Models that suggest annotations: rules that people write, and learners trained on their work."""

from analysis.learners.files import BUILT_IN, dumps, load, loads
from analysis.learners.model import Model
from analysis.learners.rules import Rule, rules_model
from analysis.learners.training import LEARNERS, can_learn, example, train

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
