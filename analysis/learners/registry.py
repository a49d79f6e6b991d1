"""The learners. A new one is one entry in LEARNERS."""

from analysis.learners.arguments import ArgumentModel
from analysis.learners.classifier import Classifier
from analysis.learners.crf import ConditionalRandomField
from analysis.learners.hmm import FirstOrderModel, HiddenMarkovModel
from analysis.learners.hmm.adapting import AdaptedModel
from analysis.learners.model import Learner
from analysis.learners.relations import RelationModel
from analysis.learners.rules.decisions import DecisionList
from analysis.learners.rules.lexicon import Lexicon

# Where held-out documents cannot tell them apart, "auto" takes the first that can help.
LEARNERS: dict[str, type[Learner]] = {
    learner.learner: learner
    for learner in (
        AdaptedModel,
        ArgumentModel,
        RelationModel,
        HiddenMarkovModel,
        FirstOrderModel,
        Classifier,
        ConditionalRandomField,
        Lexicon,
        DecisionList,
    )
}
