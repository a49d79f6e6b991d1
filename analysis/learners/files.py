"""Model files: gzipped MessagePack. They hold data only, so loading one runs nobody's code."""

import gzip
import zlib
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from analysis.learners.model import Model, Trial, checked_layer
from analysis.learners.registry import LEARNERS
from analysis.learners.rules.model import RulesModel
from analysis.learners.stack import Stack
from annotator.corpus.errors import InputError, listing, located
from annotator.corpus.scheme import Layer

BUILT_IN = {"penn": Path(__file__).parent / "builtin" / "penn.model"}
VERSION = 1
MAX_MODEL_BYTES = 128 * 2**20
MAX_UPSTREAM = 1000

Decoded = TypeVar("Decoded")
_MODELS: dict[str, type[Model]] = {RulesModel.learner: RulesModel, Stack.learner: Stack, **LEARNERS}


class _Header(Struct, omit_defaults=True):
    spanwise_model: int


class _File(_Header):
    learner: str
    layer: Layer
    trained_on: list[str]
    parameters: Raw
    # The models that feed this one, each as this structure.
    upstream: Annotated[list[Raw], Meta(max_length=MAX_UPSTREAM)] = []
    trials: tuple[Trial, ...] = ()


def dumps(model: Model) -> bytes:
    """The model as a file. The same model always gives the same bytes."""
    content = _encode(model)
    _check_size(content)
    return gzip.compress(content, compresslevel=6, mtime=0)


def loads(data: bytes) -> Model:
    return _unpacked(data, _decode)


def trained_on(data: bytes) -> frozenset[str]:
    """That of the model in a file, without the time that building the model takes."""
    return frozenset(_unpacked(data, msgspec.msgpack.Decoder(_File).decode).trained_on)


def _unpacked(data: bytes, decode: Callable[[bytes], Decoded]) -> Decoded:
    _check_size(data)
    try:
        content = gzip.GzipFile(fileobj=BytesIO(data)).read(MAX_MODEL_BYTES + 1)
        _check_size(content)
        return decode(content)
    except (OSError, EOFError, zlib.error, msgspec.DecodeError, UnicodeError, RecursionError):
        raise InputError("this is not a Spanwise model file, or it is damaged") from None


def load(name_or_path: str) -> Model:
    """The built-in model of that name, or else the model in that file."""
    with located(name_or_path):
        try:
            with BUILT_IN.get(name_or_path, Path(name_or_path)).open("rb") as file:
                return loads(file.read(MAX_MODEL_BYTES + 1))
        except OSError as error:
            raise InputError(
                f"cannot read the model: {error.strerror} (built-in models: {listing(BUILT_IN)})"
            ) from None


def _encode(model: Model) -> bytes:
    parameters = Raw(msgspec.msgpack.encode(model.parameters))
    upstream = [Raw(_encode(one)) for one in model.upstream]
    hashes = sorted(model.trained_on)
    file = _File(VERSION, model.learner, model.layer, hashes, parameters, upstream, model.trials)
    return msgspec.msgpack.encode(file)


def _decode(content: bytes | Raw) -> Model:
    version = msgspec.msgpack.decode(content, type=_Header).spanwise_model
    if version != VERSION:
        raise InputError(
            f"the model file has version {version}, and this Spanwise reads version {VERSION}: "
            "upgrade Spanwise, or train the model again"
        )
    file = msgspec.msgpack.decode(content, type=_File)
    model = _MODELS.get(file.learner)
    if model is None:
        raise InputError(f"this Spanwise has no learner {file.learner[:30]!r}: upgrade it")
    parameters = msgspec.msgpack.decode(file.parameters, type=model.parameters_type)
    loaded = model(checked_layer(file.layer), parameters, frozenset(file.trained_on))
    loaded.trials = file.trials
    return loaded.fed_by(map(_decode, file.upstream))


def _check_size(content: bytes) -> None:
    if len(content) > MAX_MODEL_BYTES:
        raise InputError(f"a model holds at most {MAX_MODEL_BYTES // 2**20} MB")
