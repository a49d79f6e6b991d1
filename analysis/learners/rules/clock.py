"""The processor time that a rule has left."""

from time import thread_time

from annotator.corpus.errors import InputError


class Clock:
    """Starts when made. Whatever can loop for long on one document checks it as it goes."""

    def __init__(self, seconds: float, document_name: str) -> None:
        self._deadline = thread_time() + seconds
        self._document_name = document_name

    def left(self) -> float:
        return self._deadline - thread_time()

    def check(self, advice: str) -> None:
        if self.left() < 0:
            raise self.ran_out(advice)

    def ran_out(self, advice: str) -> InputError:
        return InputError(
            f"the pattern ran away on document {self._document_name!r} and was stopped: {advice}"
        )
