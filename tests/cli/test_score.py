import json

import pytest

from tests.measures.test_reference_cases import case


def write_columns(path, sentences):
    blocks = (
        "".join(f"w{number}.{n}\t{tag}\n" for n, tag in enumerate(tags))
        for number, tags in enumerate(sentences)
    )
    path.write_text("-DOCSTART-\tO\n\n" + "\n".join(blocks))


def scores(done):
    report = json.loads(done.stdout)
    found = {name: report["measures"][name]["value"] for name in ("precision", "recall", "f1")}
    return found | {name: report[name] for name in ("gold", "predicted", "correct")}


# Only this reading of the last case is not given with it. Both strays go, and B-PER is left short.
STRICT_SWITCH = {"gold": 3, "predicted": 2, "correct": 1, "precision": 1 / 2, "recall": 1 / 3}


@pytest.mark.parametrize(
    ("name", "strays"), [("basic", 0), ("i_after_o", 2), ("type_switch_and_sentence_edge", 3)]
)
def test_conlleval_and_strict_iob2(run, tmp_path, name, strays):
    one = case(f"entity_f1_{name}")
    for side in ("gold", "predicted"):
        write_columns(tmp_path / f"{side}.conll", one["input"][side])
    lenient = one["expected"].get("conlleval", one["expected"])
    strict = one["expected"].get("strict_iob2", STRICT_SWITCH | {"f1": 0.4} if strays else lenient)
    line = "score gold.conll predicted.conll --json"
    assert scores(run(line)) == pytest.approx(lenient, abs=1e-6)
    done = run(f"{line} --stray-tags drop")
    assert scores(done) == pytest.approx(strict, abs=1e-6)
    assert done.stderr == f"Note: {strays} × stray I- tag dropped\n" * bool(strays)


def test_bare_labels_are_no_strays(run, tmp_path):
    write_columns(tmp_path / "a.conll", [["O", "PER", "PER", "O", "O"]])
    assert scores(run("score a.conll a.conll --json --stray-tags drop"))["gold"] == 1


def test_relaxed_scores_are_printed_for_spans(run, tmp_path):
    write_columns(tmp_path / "gold.conll", [["B-A", "I-A", "O", "B-A", "O", "B-A", "O", "B-A"]])
    write_columns(tmp_path / "guess.conll", [["B-A", "O", "O", "B-B", "O", "B-B", "O", "B-A"]])
    lines = run("score gold.conll guess.conll").stdout.splitlines()
    for way, f1 in (("(exact)", "0.7500"), ("(partial)", "0.8750"), ("(type)", "0.5000")):
        assert next(line for line in lines if way in line).endswith(f1)


def test_of_an_aggregated_file_only_what_the_method_made_is_scored(run, tmp_path):
    def work(author, label, **fields):
        return {"author": author, "labels": {"topic": [label]}, **fields}

    def write(name, rows):
        records = ({"name": f"d{n}", "text": "", "annotations": one} for n, one in enumerate(rows))
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)))

    people, made = [work("ana", "B"), work("ben", "B")], {"decided_by": {"topic": "method:mace"}}
    golds = [
        work("gold", "A", **made),
        work("gold", "B", finished=False, **made),
        work("gold", "A"),
    ]
    write("truth.jsonl", [[work("gold", "A")]] * 3)
    write("made.jsonl", [[*people, gold] for gold in golds])
    done = run("score truth.jsonl made.jsonl --json")
    assert (scores(done)["predicted"], scores(done)["correct"]) == (2, 1)
    assert "1 × gold document not scored" in done.stderr
