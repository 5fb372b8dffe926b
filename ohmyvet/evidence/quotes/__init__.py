"""Find a quote in documents. What copying changes is forgiven; what changes meaning is not."""

from ohmyvet.evidence.quotes.finder import Finder, cite
from ohmyvet.evidence.quotes.wording import essence, points_somewhere

__all__ = ["Finder", "cite", "essence", "points_somewhere"]
