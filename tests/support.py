import io

from backprop_tutor.banks.deck import Deck, kinds
from backprop_tutor.banks.loading import read_bank
from backprop_tutor.banks.yaml_tree import parse_yaml
from backprop_tutor.exports import yaml_set
from backprop_tutor.exports.paper import Paper


def drawn(topic, level, count, seed="tests"):
    deck = Deck(topic, level, seed)
    return [deck.next() for _ in range(count)]


def of_kind(topic, level, kind, count, seed="tests"):
    deck = Deck(topic, level, seed)
    return [deck.of_kind(kind) for _ in range(count)]


def of_every_kind(topic, level, count):
    return [q for kind in kinds(topic, level) for q in of_kind(topic, level, kind, count)]


def bank_from(text):
    place = parse_yaml(text, "bank.yaml")
    bank = read_bank(place)
    place.raise_faults()
    return bank


def questions_from(text):
    return list(bank_from(text).questions())


def as_yaml(questions, **options):
    file = io.BytesIO()
    yaml_set.write(Paper("Test", questions, **options), file)
    return file.getvalue().decode()
