"""Carry one answer over to new tokens or sentences. Nothing is made up on its author's behalf."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from annotator.corpus.document import AnnotationSet, Relation, Span
from annotator.corpus.edits import Edit
from annotator.corpus.retokenizing import Retokenizing
from annotator.corpus.scheme import TOKENS, Layer
from annotator.wording import counted


class Carried:
    """Changes `work`'s answer for `layer` in place, and says what became of it."""

    def __init__(self, change: Retokenizing, work: AnnotationSet, layer: Layer) -> None:
        self._change = change
        self._layer = layer
        # How many annotations each thing happens to. It never names a label.
        self._effects: Counter[str] = Counter()
        # The indexes of the tags or relations that were dropped.
        self._dropped: set[int] = set()
        # For each of those, an edit on the old tokens that drops it, and one that brings it back.
        self.log: list[tuple[Edit, Edit]] = []
        if layer.kind == "token":
            beside = work.confidence.get(layer.name, []), work.rules.get(layer.name, [])
            self._carry_tags(work.tags[layer.name], *beside)
        elif layer.joins == TOKENS:
            work.relations[layer.name] = self._carried_relations(work.relations[layer.name])
        elif layer.kind == "span":
            self._note_spans(work.spans[layer.name])

    def effects(self) -> list[str]:
        noun = "tag" if self._layer.kind == "token" else self._layer.kind
        return [f"{counted(n, noun)} will {what}." for what, n in self._effects.items() if n]

    def index(self, old: int) -> int | None:
        """Where an item of the answer is now, unless it was dropped."""
        if old in self._dropped:
            return None
        if self._layer.kind == "token":
            return self._change.moved(old)
        return old - sum(dropped < old for dropped in self._dropped)

    def _carry_tags(self, tags: list[str | None], *beside: list[Any]) -> None:
        op, token = self._change.op, self._change.token
        columns: list[list[Any]] = [tags, *beside]
        if op == "split":
            self._effects["stay on the first part, and the second will have none"] += bool(
                tags[token]
            )
            for column in columns:
                column.insert(token + 1, None)
        elif op == "merge":
            first, second = tags[token : token + 2]
            if first and second:
                self._effects["be dropped, as the first token's stays"] += 1
                kept, lost = (
                    Edit("", "tag", self._layer.name, tags=[(token, tag)])
                    for tag in (first, second)
                )
                self.log.append((kept, lost))
            elif first or second:
                self._effects["go to the merged token"] += 1
            self._dropped.add(gone := token + 1 if first else token)
            for column in columns:
                del column[gone : gone + 1]

    def _carried_relations(self, links: list[Relation]) -> list[Relation]:
        change, layer = self._change, self._layer
        # CoNLL-U's dependencies must stay a tree, though its files declare no constraint.
        direction = layer.tree or ("from_root" if layer.name == "deprel" else "")
        ends = [(int(link.source), int(link.target)) for link in links]
        arcs = [(child, head) for head, child in ends] if direction == "to_root" else ends
        if change.op == "merge":
            reasons = self._lost_in_merge(links, arcs, is_tree=bool(direction))
        else:
            reasons = self._lost_with_sentence(arcs) if direction else {}
        for index, reason in reasons.items():
            self._drop(index, links[index], reason)
        first, past, _ = change.splice
        stay = "stay on the first part" if change.op == "split" else "go to the merged token"
        kept = []
        for index, (link, (source, target)) in enumerate(zip(links, ends, strict=True)):
            if index not in reasons:
                kept.append(link)
                if past and max(source, target) >= first:
                    self._effects[stay] += first <= source < past or first <= target < past
                    link.source, link.target = change.moved(source), change.moved(target)
        return kept

    def _lost_in_merge(
        self, links: list[Relation], arcs: list[tuple[int, int]], *, is_tree: bool
    ) -> dict[int, str]:
        pair = {self._change.token, self._change.token + 1}
        touching = [n for n, arc in enumerate(arcs) if not pair.isdisjoint(arc)]
        # A root comes first, and then whatever belongs to the first token.
        touching.sort(key=lambda n: (arcs[n][0] != arcs[n][1], arcs[n][1], arcs[n][0]))
        heads = {child: head for head, child in arcs if child not in pair}
        seen: set[Hashable] = set()
        has_head = False
        reasons = {}
        for index in touching:
            head, child = arcs[index]
            label = self._layer.label(links[index].label)
            moved = [self._change.moved(end) for end in (head, child)]
            identity = (*(sorted(moved) if label.symmetric else moved), label.name)
            is_head = is_tree and child in pair
            if {head, child} == pair:
                reasons[index] = "both ends are in the merged token"
            elif identity in seen:
                reasons[index] = "the merged token has the same one already"
            elif is_head and has_head:
                reasons[index] = "the merged token can have only one head"
            elif is_head and head != child and _top(head, heads) in pair:
                reasons[index] = "the tree would have a cycle"
            else:
                seen.add(identity)
                has_head |= is_head
        return reasons

    def _lost_with_sentence(self, arcs: list[tuple[int, int]]) -> dict[int, str]:
        change = self._change
        first = change.old_slices[change.sentences[0]][0]
        cut, past = change.token, change.old_slices[change.sentences[-1]][1]
        if change.op == "start_sentence":
            crossing = (
                n for n, arc in enumerate(arcs) if first <= min(arc) < cut <= max(arc) < past
            )
            return dict.fromkeys(crossing, "a tree cannot cross sentences")
        roots = {n: head for n, (head, child) in enumerate(arcs) if first <= head == child < past}
        if change.op == "join_sentence" and min(roots.values(), default=cut) < cut:
            later = (n for n, root in roots.items() if root >= cut)
            return dict.fromkeys(later, "the sentence keeps only its first root")
        return {}

    def _drop(self, index: int, link: Relation, reason: str) -> None:
        self._effects[f"be dropped, as {reason}"] += 1
        self._dropped.add(index)
        name = self._layer.name
        back = Edit("", "add", name, link.id, link.label, source=link.source, target=link.target)
        back.attributes, back.origin = link.attributes, link.origin
        self.log.append((Edit("", "delete", name, link.id), back))

    def _note_spans(self, spans: list[Span]) -> None:
        """Spans are offsets, and never move. Some stop lining up with tokens or sentences."""
        change, unit = self._change, self._layer.unit
        tokens = change.old.tokenize()[0]
        second = change.token + (change.op == "merge")
        left, right = tokens[second - 1][1], tokens[second][0]
        if change.op == "start_sentence":
            crossing = sum(span.start < left and span.end > right for span in spans)
            self._effects["stay, and run across two sentences"] += crossing
        elif left <= right and (change.op, unit) in (
            ("merge", "token"),
            ("join_sentence", "sentence"),
        ):
            inside = sum(span.end == left or span.start == right for span in spans)
            self._effects[f"stay, with an end inside the new {unit}"] += inside


def _top(token: int, heads: dict[int, int]) -> int:
    """The token that this one hangs from in the end. Imported work may hold cycles."""
    passed = set()
    while token in heads and token not in passed:
        passed.add(token)
        token = heads[token]
    return token
