"""Jobs that run a model over a project. Its predictions become a new model author's work."""

from collections import Counter
from collections.abc import Iterator
from itertools import count

from analysis import learners
from analysis.learners import Model
from analysis.models import ModelVersion
from analysis.rules.storing import stored_model
from analysis.runs.following import drop_retired, penn_for
from annotator.corpus.authors import author_name
from annotator.corpus.document import Document, text_hash
from annotator.corpus.errors import InputError
from annotator.corpus.kinds import KINDS
from annotator.corpus.limits import MAX_NAME_LENGTH
from annotator.corpus.scheme import Layer
from annotator.documents.reading import project_authors, project_documents, read_documents
from annotator.documents.rows import TEXT_COLUMNS
from annotator.documents.staging import Staging, chunks
from annotator.jobs.running import Run, start_job
from annotator.models import Author, Job, Project
from annotator.wording import counted

TRAINING_SETS = {
    "train": "The train split",
    "most": "Four fifths, keeping the rest to score it",
    "all": "Every labelled document",
}


def start_penn(project: Project, layer: Layer) -> Job:
    return start_job(project, f"Run penn on {layer.name}", run_penn, "models", layer_id=layer.id)


def start_rules(project: Project, layer: Layer) -> Job:
    title = f"Run the rules on {layer.name}"
    return start_job(project, title, run_rules, "models", layer_id=layer.id)


def start_training(project: Project, layer: Layer, training_set: str) -> Job:
    title = f"Train an HMM on {layer.name}"
    return start_job(
        project, title, run_hmm, "models", layer_id=layer.id, training_set=training_set
    )


def run_penn(run: Run, layer_id: int) -> None:
    model = penn_for(_layer(run, layer_id))
    _suggest(run, model, "penn", "Built in. Trained on the English Web Treebank.")


def run_rules(run: Run, layer_id: int) -> None:
    model, description = stored_model(run.project, _layer(run, layer_id))
    _suggest(run, model, "rules", description)


def run_hmm(run: Run, layer_id: int, training_set: str) -> None:
    project = run.project
    layer = _layer(run, layer_id)
    rows = project_documents(project)
    if training_set == "train":
        rows = rows.filter(split="train")
    stored = read_documents(
        project,
        documents=rows,
        authors=project_authors(project).exclude(kind="model"),
        layers=[layer],
        columns=TEXT_COLUMNS,
    )
    documents = run.counted("Learning", stored, rows.count())
    if training_set == "most":
        # By the text's hash, so that the choice never changes and duplicates stay together.
        documents = (one for one in documents if int(text_hash(one.text), 16) % 5)
    model = learners.train(documents, layer, "hmm")
    source = " of the train split" if training_set == "train" else ""
    _suggest(run, model, "hmm", f"HMM trained on {counted(len(model.trained_on), 'text')}{source}.")


def _layer(run: Run, layer_id: int) -> Layer:
    layer = run.project.scheme.by_id.get(layer_id)
    if layer is None or layer.retired:
        raise InputError("the layer has been retired or removed since this run was asked for")
    return layer


def _suggest(run: Run, model: Model, family: str, description: str) -> None:
    project = run.project
    staging = Staging(run, project.scheme.extended([model.layer]))
    layer = staging.scheme.layer(model.layer.name)
    author = _next_version(project, f"{family}-{layer.name}")
    kind = KINDS[layer.kind]
    retired = {label.name for label in layer.labels if label.retired}
    notes: Counter[str] = Counter()
    predictions = 0

    def unseen() -> Iterator[Document]:
        stored = read_documents(project, authors=[], columns=TEXT_COLUMNS)
        for document in run.counted("Suggesting", stored, project_documents(project).count()):
            # There it would pass on someone's answers, and earn a score that it does not deserve.
            if text_hash(document.text) in model.trained_on:
                notes["document left out, as the model learned from it"] += 1
            else:
                yield document

    for chunk in chunks(unseen()):
        for document, work in zip(chunk, model.predict(chunk, author), strict=True):
            document.annotations = [work]
            if retired and (dropped := drop_retired(work, layer, retired)):
                notes["suggestion left out, as its label is retired"] += dropped
            predictions += len(kind.labels(kind.answers(work)[layer.name]))
        staging.add(chunk)
    file = learners.dumps(model)
    with run.transaction():
        earlier = ModelVersion.objects.filter(
            author__project=project, family=family, layer=layer.id
        )
        Author.objects.filter(pk__in=earlier.values("author")).update(suggesting=False)
        ModelVersion.objects.create(
            author=staging.author(author),
            family=family,
            description=description,
            layer=layer.id,
            label_ids=layer.ids,
            file=file,
        )
        summary = (
            f"{author} made {counted(predictions, 'suggestion')} "
            f"on {counted(staging.new_sets, 'document')}."
        )
        run.finish(summary, notes)
        staging.publish()


def _next_version(project: Project, stem: str) -> str:
    models = Author.with_staged.filter(project=project, kind="model")
    taken = set(models.values_list("name", flat=True))
    names = (f"{stem[: MAX_NAME_LENGTH - 10]}-{version}" for version in count(1))
    return author_name("model", next(name for name in names if name not in taken))
