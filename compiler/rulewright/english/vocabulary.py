"""What part of speech a word of a name is likely to be. A word that is not here is taken for a noun."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SHORT_WORDS = _words("am an as at ax be by do go he if in is it me my no of on or ox so to up us we")
PREPOSITIONS = _words(
    "above across after against at before behind below beside between beyond by during for from in inside"
    " into near of off on onto out outside over past per through to under with within without"
)
OWNERS = _words("our their my your its his her this that")
PRONOUNS = _words("ours theirs mine yours us them")
ORDINALS = _words("first second third last final next same only")
NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

# Each with the words that deny it.
AUXILIARIES = {
    "is": "is not",
    "are": "are not",
    "was": "was not",
    "were": "were not",
    "can": "cannot",
    "cannot": "can",
    "may": "may not",
    "must": "need not",
    "will": "will not",
    "would": "would not",
    "should": "should not",
    "does": "does not",
    "did": "did not",
}

VERBS = _words(
    "add affect allow apply arrive attack beat benefit block break bring carry cast catch cause channel"
    " charge choose claim come contain count cover cross deal destroy die dispel double draw drop end exceed"
    " explode fail fall fight fire fit flee fly follow gain generate get give go grant halve hit hold ignore"
    " include inflict join keep kill know land lead leave lose make march meet miscast misfire miss move need"
    " negate outnumber panic pass pay pick prevent pursue rally re-roll reach regenerate remain remove resist"
    " resolve restrain roll run save scatter score see shoot skip stand stay stop strike succeed suffer"
    " support survive take throw touch use want wear wield win work wound"
)
# Verbs that are hardly ever nouns, so that a name which opens with one is an order.
ORDERS = _words(
    "add allow apply choose divide halve ignore include keep lose make pick re-roll remove resolve skip take use"
)

# "The unit has charged", where any other participle gives "the unit is wounded".
DEEDS = _words(
    "acted advanced arrived attacked channelled charged crossed died doubled entered escaped failed fallen"
    " fired fled flown fought held joined landed lost marched miscast misfired missed moved overrun passed"
    " pivoted pursued rallied reached reformed regenerated rolled scattered shot stood stopped succeeded"
    " suffered survived tested turned won"
)
PARTICIPLES = DEEDS | _words(
    "beaten bought bound broken cast caught chosen dealt done drawn driven given hidden hit hurt kept known"
    " left made met paid ridden seen shaken slain spent struck stuck taken thrown unbroken unseen worn"
)
NOT_PARTICIPLES = _words("bed breed creed deed hatred hundred need red seed shed speed steed")
NOT_GERUNDS = _words("building casting ceiling king lightning ring sling spring string thing wing")
ADJECTIVES = _words(
    "adjacent afraid airborne alive alone automatic blind clear close dead deep downhill eligible elite empty"
    " equal ethereal exempt free fresh friendly full heavy hostile illegal immune indirect large legal light"
    " lone magical mundane natural nearby open optional present ready safe small steadfast steady stubborn"
    " stupid unique uphill valid"
)
ADJECTIVE_ENDINGS = ("able", "ible", "ous", "ful", "less")
NOT_ADJECTIVES = _words("table cable handful")
ADVERBS = _words("already always also just still fully partly")

IRREGULAR_PLURALS = {"die": "dice", "man": "men", "foot": "feet", "child": "children", "person": "people"}
UNCOUNTED = _words(
    "armour armor artillery cavalry cover equipment gear infantry priority range room space support time"
)
# The last word of the title of a rule that is passed or failed.
TESTS = _words("test check save roll")
