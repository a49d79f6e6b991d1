"""Seeded, simulated people, as the arrays that the flags take. The first few are at fault."""

import numpy as np

from analysis.supervising import flags

OVERLAP = 3


class Team:
    """People differ in skill and pace, and documents in length and difficulty."""

    def __init__(self, seed, people, documents_each, at_fault=0):
        self.rng = rng = np.random.default_rng(seed)
        self.people, self.at_fault = people, at_fault
        # In each turn everybody gets one document, which they share with two others.
        self.person = np.concatenate([rng.permutation(people) for _ in range(documents_each)])
        self.document = np.arange(len(self.person)) // OVERLAP
        self.lateness = np.arange(len(self.person)) / len(self.person)
        self.is_at_fault = self.person < at_fault

    def each_document(self, draw):
        return draw(size=self.document[-1] + 1)[self.document]

    def each_person(self, draw):
        return draw(size=self.people)[self.person]

    def fast(self, times_as_fast=6):
        """One person in twenty is over twice or under half as quick as the median."""
        normal = self.rng.normal
        length = np.exp(5.5 + 0.8 * self.each_document(normal))
        pace = np.where(self.is_at_fault, -np.log(times_as_fast), 0.35 * self.each_person(normal))
        seconds = 0.6 * length**0.7 * np.exp(pace + 0.5 * normal(size=len(length)))
        return {one.person for one in flags.too_fast(self.person, seconds, length)}

    def answers(self, shares=(0.5, 0.3, 0.2), guessing=0.0):
        """People know 60% to 95% of the answers, and guess the rest."""
        rng, size = self.rng, len(self.person)
        truth = self.each_document(lambda size: rng.choice(len(shares), size, p=shares))
        skill = self.each_person(lambda size: rng.uniform(0.6, 0.95, size))
        knows = rng.random(size) < skill * (1 - guessing)
        return truth, np.where(knows, truth, rng.choice(len(shares), size, p=shares))

    def one_answer(self, shares=(0.5, 0.3, 0.2)):
        """Those at fault always give the commonest."""
        code = 1 + np.where(self.is_at_fault, 0, self.answers(shares)[1])
        return {one.person for one in flags.one_answer(self.person, self.document, code)}

    def drifting(self, harder=0.0):
        """Those at fault only guess in the last third, and everyone does `harder` more often."""
        is_late = self.lateness >= 2 / 3
        code = self.answers(guessing=is_late * np.maximum(self.is_at_fault, harder))[1]
        together = code.reshape(-1, OVERLAP)
        alike = ((together[:, :, None] == together[:, None, :]).sum(axis=2) - 1) / (OVERLAP - 1)
        return {one.person for one in flags.drifting(self.person, alike.ravel(), self.document)}
