"""How people's answers on one document differ, and the edits that give gold one of them.

No Django. Annotations are grouped by their place, and then compared. Nothing depends on the order
of people or of annotations.
"""

from analysis.adjudication.comparing.comparison import Comparison, compared_layers
from analysis.adjudication.comparing.deciding import Deciding, merged
from analysis.adjudication.comparing.versions import Difference, Version

__all__ = ["Comparison", "Deciding", "Difference", "Version", "compared_layers", "merged"]
