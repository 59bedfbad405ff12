import hashlib

from edge.corrections import MATCH_BITS, Correction, Identity, is_clearly_higher
from tests.support.photos import HIGHER, encoded, fingerprinted, photo


def correction_for(classifier, content, cover):
    result = fingerprinted(classifier, content)
    sha256, network = hashlib.sha256(content).hexdigest(), classifier.fingerprinter().network
    return Correction.made_now(Identity(sha256, network, result.fingerprint), cover, result)


def inset_pair(finder):
    """Two flagged files whose fingerprints match. The second has the cat's nose as an inset."""
    without = photo(HIGHER)
    without.paste(photo("rocket.jpg").resize((32, 32)), (240, 220))
    pair = encoded(without), encoded(photo(HIGHER))
    low, high = (fingerprinted(finder, one) for one in pair)
    assert low.flagged
    assert is_clearly_higher(high.scores.nsfw, low.scores.nsfw)
    assert (int(low.fingerprint, 16) ^ int(high.fingerprint, 16)).bit_count() <= MATCH_BITS
    return pair
