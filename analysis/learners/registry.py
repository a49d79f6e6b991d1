"""The learners. A new one is one entry in LEARNERS."""

from analysis.learners.crf import ConditionalRandomField
from analysis.learners.hmm import HiddenMarkovModel
from analysis.learners.model import Learner
from analysis.learners.rules.decisions import DecisionList
from analysis.learners.rules.lexicon import Lexicon

# Where held-out documents cannot tell them apart, "auto" takes the first that can help.
LEARNERS: dict[str, type[Learner]] = {
    learner.learner: learner
    for learner in (HiddenMarkovModel, ConditionalRandomField, Lexicon, DecisionList)
}
