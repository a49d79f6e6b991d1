"""What a trained model is called in pages and messages."""

from analysis.learners.model import Learner, Model
from analysis.learners.stack import Parts


def title_of(model: Model) -> str:
    if isinstance(model.parameters, Parts):
        advisers = ", ".join(one.learner for one in model.parameters.advisers)
        return f"Conditional random field advised by {advisers}"
    return model.title if isinstance(model, Learner) else model.learner
