"""Each preset, on the ways that people write. What should match is in ⟦ ⟧."""

import re

import pytest

from analysis.learners import rules_model
from analysis.learners.rules.presets import PRESETS
from annotator.corpus.document import Document
from annotator.corpus.scheme import Label, Layer
from tests.learners.documents import quotes_of

LAYER = Layer("entity", "span", (Label("A"),))
CASES = {
    "dates": """
        ⟦2024-03-05⟧, ⟦2024/3/5⟧, ⟦5/3/24⟧, ⟦12/31/1999⟧, ⟦05.03.2024⟧, ⟦05.03.24⟧ and ⟦5-3-2024⟧.
        Sent ⟦2024-03-05⟧T14:30:00Z, or ⟦01/25/2002⟧ 03:58 PM
        ⟦5 March 2024⟧, the ⟦5th of March⟧, ⟦1st Jan. 2020⟧; ⟦22 SEPT 1999⟧
        ⟦05-Mar-24⟧ or ⟦05MAR2024⟧ or ⟦5. March 2024⟧ or ⟦5\u00a0March\u00a02024⟧
        ⟦March 5, 2024⟧ and ⟦Mar. 5th⟧ and ⟦march 5th,2024⟧ and ⟦July the 4th⟧.
        ⟦Tuesday, March 5⟧ or ⟦Tue 5 Mar 2024⟧ or ⟦Friday the 13th of June⟧
        ⟦5–7 March 2024⟧ and ⟦March 5-7, 2024⟧
        ⟦March 2024⟧, ⟦Sept. 2001⟧, ⟦June of 1944⟧, ⟦May '68⟧ and ⟦Q3 2024⟧
        It ends in ⟦May⟧. By ⟦December⟧ or mid-⟦August⟧, on ⟦Monday⟧ or ⟦next Friday⟧.
        ⟦Yesterday⟧, ⟦last week⟧, in ⟦1998⟧, the ⟦1990s⟧, the ⟦'80s⟧, ⟦1914–18⟧ and ⟦1939-1945⟧.
        May I march on? These 5 may go, said Theresa May. The sun sat on 3 marches.
        Call 713-853-1998 or 555-2001 about $2000, 1,998 cars, 3.1999, 2000% or #1998.
        Version 1.2.3 at 10.1.12.200 won 3-2 by 1/2, and 20245 is 45/67/89.
    """,
    "times": """
        ⟦9am⟧, ⟦9 AM⟧, ⟦9:30 p.m.⟧, ⟦9.30pm⟧, ⟦930am⟧ and ⟦11 a.m⟧ or ⟦03:58 PM⟧.
        At ⟦14:30⟧, ⟦0:05⟧, ⟦23:59:59⟧, ⟦14h30⟧ or ⟦0930 hrs⟧: ⟦10:15\u202fAM⟧
        ⟦9-11am⟧, ⟦2:30 - 4 pm⟧, and ⟦09:00⟧–⟦17:00⟧
        ⟦3pm EST⟧, ⟦14:00 UTC+2⟧ or 2024-03-05T⟦14:30:00Z⟧
        ⟦five o'clock⟧, ⟦5 o’clock⟧, ⟦half past six⟧, ⟦quarter to 9⟧, ⟦noon⟧ and ⟦12 midnight⟧
        In the afternoon 2 amps, 5 PMs and a 16:9 screen cost $9.30 at 25:61, and I for one am glad.
    """,
    "money": """
        ⟦$5⟧, ⟦$ 5⟧, ⟦$1,200.50⟧, ⟦$.99⟧, ⟦£3.5m⟧, ⟦€2bn⟧, ⟦$40K⟧, ⟦¥500⟧ and ⟦₹1,00,000⟧.
        ⟦US$ 20⟧, ⟦A$15⟧, ⟦R$ 9,90⟧, ⟦USD 1,000⟧, ⟦EUR20⟧, ⟦Rs. 5 lakh⟧ and ⟦CHF 1'200⟧
        ⟦5€⟧, ⟦20$⟧, ⟦1.200,50 €⟧, ⟦1 200,50 EUR⟧ or ⟦1\u202f200\u00a0€⟧
        ⟦$7 million⟧, ⟦$5-10 billion⟧, and ⟦$5⟧-⟦$10⟧ more
        ⟦3 million dollars⟧, ⟦50 cents⟧, ⟦10 US dollars⟧, ⟦20 bucks⟧ and ⟦5 euros⟧
        ⟦twenty-five dollars⟧, ⟦a million pounds⟧ or ⟦two hundred and fifty euros⟧
        It costs ⟦$5⟧. In 2020 ⟦$30⟧ bought 500 centimetres of European $HOME, for dollars.
    """,
    "percentages": """
        ⟦12%⟧, ⟦12 %⟧, ⟦0.5%⟧, ⟦.5%⟧, ⟦12,5\u00a0%⟧, ⟦1,200%⟧, ⟦50％⟧ and ⟦-3%⟧ (⟦+2.1%⟧)
        ⟦10-15%⟧, ⟦10%⟧-⟦15%⟧, ⟦3 per cent⟧, ⟦3 Percent⟧, ⟦4 pct⟧ and ⟦2 percentage points⟧
        ⟦twenty-five per cent⟧, ⟦a hundred percent⟧ and a ⟦5-percent⟧ rise, ⟦20%⟧off
        The 90th percentile, a percent sign, 5 per centre, and a/b%20c or 2020%20report.
    """,
    "email": """
        Write to ⟦ada@example.org⟧. Or <⟦Ada.Byron+news@mail.example.co.uk⟧>, (⟦a_b-c@ex-ample.io⟧)
        mailto:⟦ada@example.org⟧, '⟦o'neil@example.ie⟧';⟦ZOË@BÜCHER.EXAMPLE⟧ and ⟦7@163.com⟧
        Follow @ada, meet @ 5, 3@4.50 each, root@localhost.
    """,
    "web": """
        See ⟦https://example.org⟧. Or ⟦http://example.org/a/b.html?x=1&y=2#top⟧, ⟦WWW.EXAMPLE.ORG⟧!
        (⟦www.example.co.uk/a⟧) [a](⟦https://example.org/b⟧) <⟦ftp://example.org:21/c/⟧>
        "⟦https://example.org/wiki/Rome_(city)⟧", and ⟦https://example.org/ü?q=a,b⟧...
        At ⟦example.com⟧, ⟦Example.com⟧'s shop or ⟦docs.example.io/start⟧.
        Not ada@example.com, ada.de@example.com, report.pdf, e.g. 3.14, or the end.Come back.
    """,
    "reasons": """
        We left because ⟦it rained⟧. Because ⟦it rained⟧, we left.
        Eat them, since ⟦apples, pears and figs are cheap⟧; do it now.
        It failed because of ⟦the long-term drought⟧, but nobody minded.
        Because ⟦most branches close at five⟧, working people never get there.
        It works because ⟦it is cheap (or free)⟧ and because ⟦people like it⟧.
        It has been so ever since. Just because!
    """,
    "conclusions": """
        It is cheap. Therefore, ⟦we should try it⟧. I think that ⟦cars are “a bad idea”⟧.
    """,
    "concluding-sentences": """
        It is cheap. ⟦In conclusion, we should try it, and soon.⟧ It is therefore good.
    """,
}


@pytest.mark.parametrize(
    ("name", "line"),
    [(name, line.strip()) for name in PRESETS for line in CASES[name].strip().split("\n")],
)
def test_a_preset_matches_what_people_write(name, line):
    model = rules_model(LAYER, [PRESETS[name].rule("A")])
    found = quotes_of(model, Document(text=re.sub("[⟦⟧]", "", line)))
    assert [quote for quote, _ in found] == re.findall("⟦(.*?)⟧", line)


@pytest.mark.parametrize("unit", ["1", "1,", "1 ", "a.", "a@", "one ", "www.", "$", "(", "5 May "])
def test_no_expression_runs_away_on_repetitive_text(unit):
    rules = [preset.rule("A") for preset in PRESETS.values() if preset.kind == "regex"]
    [work] = rules_model(LAYER, rules).predict([Document(text=unit * 10_000)], "m")
    assert len(work.spans["entity"]) <= 10_000
