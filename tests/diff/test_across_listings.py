"""Every stored blueprint against those most like it: the pairs that finding the closest listing has to get through."""

import pytest

from tlbook.blueprint import diff, likeness, report, stored
from tlbook.blueprint.job import Job
from tlbook.book import catalog


@pytest.mark.parametrize("listing", catalog.with_blueprints(), ids=lambda listing: listing.id)
def test_a_listing_is_closest_to_itself_and_the_same_as_no_other_chapter(listing):
    variant, mine = list(stored.of_listing(listing).items())[-1]
    closest = diff.with_closest(Job(listing.path), mine, [])
    settings = listing.variants[variant].items()  # a preset may change no more of the network than a choice does
    alike = [variant, *(name for name, values in listing.variants.items() if values and values.items() <= settings)]
    assert (closest.reference.name, closest.reference.variant in alike, closest.status) == (listing.id, True, diff.SAME)
    for other in likeness.shortlist(mine, likeness.of_text(listing.path)):
        theirs = stored.of_listing(other)[""]
        outcome = diff.Outcome(
            listing.path, mine, diff.Reference(other.id, other.path, theirs), diff.compare(mine, theirs)
        )
        assert report.as_text(outcome)
        assert outcome.status != diff.SAME or other.id[:4] == listing.id[:4], other.id
