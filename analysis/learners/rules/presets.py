"""Rules to start from, for English. Choosing one copies it, to be edited."""

from typing import NamedTuple

from analysis.learners.rules.rule import Rule, RuleKind


class Preset(NamedTuple):
    title: str
    kind: RuleKind
    pattern: str
    # What a scheme may call the label that it is for, in lower case.
    labels: tuple[str, ...]

    def rule(self, label: str) -> Rule:
        return Rule(label, self.kind, self.pattern, ignore_case=True, name=self.title.lower())


# "may" is a verb unless it has a capital, or a number follows.
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|(?-i:M)ay|may(?=\s\d)|june?|july?|aug(ust)?"
    r"|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)"
)
_DAY = r"([12]\d|3[01]|0?[1-9])(st|nd|rd|th)?"
_YEAR = r"(1[5-9]|20)\d\d"
_DATES = rf"""(?x) (?<![\w$£€\#]|\d[.,:/])
(
  (((mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day|\.)?),?\s(the\s)?)?
  (
    # 2024-03-05, 5/3/24, 05.03.2024
    {_YEAR}[-/.][01]?\d[-/.][0-3]?\d
    | [0-3]?\d([-/][0-3]?\d[-/](\d\d)?|\.[0-3]?\d\.\d\d|\.\d\d\.)\d\d(?![-.]\d)
    # 5th of March 2024, 5-7 March, 05-Mar-24
    | {_DAY}([-–]{_DAY})?(\sof\s|\.?\s|[-/])?
      {_MONTH}
      (\.?,?\s?{_YEAR}|[-/](\d\d)?\d\d|\s['’]\d\d)?
    # March 5th, 2024, March 2024
    | {_MONTH}\.?
      (\s(the\s)?{_DAY}(\s?[-–]\s?{_DAY})?\b(?![:%]|[.,]\d\d\d?\b)(,?\s?{_YEAR})?
       | (,|\sof)?[\s-]{_YEAR} | \s['’]\d\d)
  )
  # Monday, next week, in May
  | ((last|next|this)\s)?(mon|tues|wednes|thurs|fri|satur|sun)day
  | (last|next|this)\s(week(end)?|month|year) | yesterday | today | tomorrow
  | january|february|(?-i:April|June)|july|september|october|november|december
  | (?<=\b(in|by|since|until|from|to|of|last|next|early|late|mid)[\s-])(?-i:March|May|August)
  # 1998, the 1990s, Q3 2024
  | (Q[1-4]\s)?(?<!\d\d\d-(?<!\d{{4}}-)){_YEAR}(['’]?s|[-–/]\d\d(\d\d)?)?(?![.,:]\d|\s?%) | ['’]\d0s
)
(?=T\d|\b)"""

_NUMBER_WORD = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    "|(thir|four|fif|six|seven|eigh|nine)teen|(twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_HOUR_WORD = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_TIMES = rf"""(?x) (?<![\w$£€]|\d[.,:/])
(
  # 9am, 9.30 p.m., 9-11 am, 930am
  ([01]?\d([:.]\d\d)?\s?[-–]\s?)?(1[0-2]|0?[1-9])([:.]?[0-5]\d){{0,2}}\s?([ap]\.m\b\.?|[ap]m\b)
  # 14:30, 14:30:05, 14h30, 0930 hrs
  | ([01]?\d|2[0-4])(:[0-5]\d(:[0-5]\d(\.\d+)?)?|h[0-5]\d)(?-i:Z)?\b(?!:\d)
  | ([01]\d|2[0-3])[0-5]\d\s?hrs\b
  # five o'clock, half past six, noon
  | (1[0-2]|[1-9]|{_HOUR_WORD})\s?o['’]?\s?clock\b
  | (half|quarter)[\s-](past|to)\s(1[0-2]|[1-9]|{_HOUR_WORD})\b(\s?[ap]m\b)?
  | ({_HOUR_WORD})\s([ap]\.m\b\.?|pm\b)
  | (12(:00)?\s)?(noon|midday|midnight)\b
)
(\s?(?-i:UTC|GMT|BST|CES?T|IST|JST|AE[SD]T|[ECMP][SD]?T)\b([-+]\d\d?(:?\d\d)?)?)?
# The time in 2024-03-05T14:30
| (?<=\dT)\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:?\d\d)?"""

_NUMBER = (
    r"(\d{1,3}([\x20\xa0\u202f]\d\d\d\b){1,5}([.,]\d\d?)?|\d{1,20}([.,'’]\d{1,20}){0,6}|\.\d{1,9})"
)
_SCALE = r"(\s?(thousand|[mb]illion|trillion|lakh|crore|bn|mn|mm|tn)\b|[kmb]\b)?"
_WORDS = rf"({_NUMBER_WORD}|hundred|thousand|[mb]illion)"
_CODE = "(?-i:USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|RMB|INR|SEK|NOK|DKK|BRL|MXN|ZAR)"
_MONEY = rf"""(?x) (?<![\w.,]\b(?=\d)(?<=\d[.,])|\w)
(
  # $5, US$ 1,200.50, £3.5m, EUR 20, $5-10 million
  ((?-i:US|AU?|CA?|NZ|HK|S|R)?\p{{Sc}}|{_CODE}|Rs\.?)\s?
  {_NUMBER}
  ([-–]\d{{1,20}}([.,]\d{{1,20}})?)?{_SCALE}
  # 5€, 1 200,50 EUR, 3 million dollars, twenty-five cents
  | ({_NUMBER}{_SCALE}
     | (a\s(?=hundred|thousand|[mb]illion))?({_WORDS}\b[\s-](and\s)?){{1,8}})
    \s?(\p{{Sc}}(?!\d)|{_CODE}\b
        |(US\s|U\.S\.\s)?dollars?\b|(euros?|cents?|pence|pounds?(\ssterling)?|bucks|quid|yen|yuan|rupees?|francs?|pesos?)\b)
)"""

_PERCENTAGES = rf"""(?x) (?<!\w|\d[.,])
(
  # 12%, -0.5 %, 10-15%, 3 per cent
  ((?<![\w%])[-+−±])?(\d{{1,9}}([.,]\d{{1,9}})?\s?[-–]\s?)?(\d{{1,9}}([.,]\d{{1,9}}){{0,3}}|\.\d{{1,9}})
  # twenty-five per cent
  | (a\s(?=hundred))?(({_NUMBER_WORD}|hundred|zero)\b[\s-]?){{1,4}}
)
(\s?[%％](?!\d[\da-f])|[\s-]?(percentage\spoints?|per[\s-]?cent|pct)\b)"""

_EMAIL = r"""(?x) (?<![\w.+%-])
\w[\w.+%'’&-]{0,63}+ @ ([\p{L}\d][\p{L}\d-]{0,62}+\.){1,8} \p{L}{2,24}\b"""

_WEB = r"""(?x) (?<![\w@./-])
(
  # With http:// or www., or else with a common ending
  ((https?|ftp)://|www\.)[\w-][\w.:@-]{0,250}\w
  | ([a-z\d][a-z\d-]{0,62}+\.){1,6}
    (?-i:com|org|net|edu|gov|io|info|dev|app|ai|ly|eu|uk|de|fr|ca|au|COM|ORG)\b(?![@-]|\.\w{1,63}@)
)
# The rest, but not the punctuation after it
(
  (?=[/?\#])([^\s<>"“”()\[\]]|\([^\s<>()]{0,200}\)){0,2000}
  (?<![.,;:!?'’*])
)?"""


def _cues(cues: str) -> str:
    return cues.replace(", ", "\n")


_CONCLUSIONS = _cues(
    "therefore, thus, hence, consequently, as a result, it follows that, for this reason, "
    "for these reasons, that is why, this is why, in conclusion, to conclude, to sum up, "
    "all in all, we conclude that, in my opinion, in my view, I believe that, I think that"
)

PRESETS = {
    "dates": Preset("Dates", "regex", _DATES, ("date",)),
    "times": Preset("Times", "regex", _TIMES, ("time",)),
    "money": Preset("Money", "regex", _MONEY, ("money", "price", "amount")),
    "percentages": Preset("Percentages", "regex", _PERCENTAGES, ("percent", "percentage")),
    "email": Preset("E-mail addresses", "regex", _EMAIL, ("email", "e-mail", "add")),
    "web": Preset("Web addresses", "regex", _WEB, ("url", "link", "web", "add")),
    "reasons": Preset(
        "Reasons",
        "clause_cues",
        _cues(
            "because, because of, since, given that, due to, owing to, on the grounds that, "
            "the reason is that, after all, for example, for instance"
        ),
        ("premise", "evidence", "reason"),
    ),
    "conclusions": Preset("Conclusions", "clause_cues", _CONCLUSIONS, ("claim", "conclusion")),
    "concluding-sentences": Preset(
        "Concluding sentences",
        "sentence_cues",
        _CONCLUSIONS + _cues(", overall, in summary, these results, these findings, our results"),
        ("claim", "conclusion"),
    ),
}
