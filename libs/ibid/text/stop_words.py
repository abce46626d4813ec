"""The commonest function words of each language, which say nothing of a text's subject.

Those that are also names or nouns ("US", "May", "will") are left out, so that they can be found.
"""

_LISTS = {
    "en": """a about after again all also am an and any are as at be because been before being
        between both but by can could did do does doing during each for from had has have having he
        her here hers him his how i if in into is it its itself just me more most much my no nor
        not of on once only or other our ours out own s same she should so some such t than that
        the their theirs them then there these they this those through to too until very was we
        were what when where which while who whom whose why with would you your""",
    "de": """aber als am an auch auf aus bei bis da das dass dem den denn der des die diese diesem
        diesen dieser dieses durch ein eine einem einen einer eines er es für gibt haben hat hatte
        ich ihr ihre im in ist kann mit nach nicht noch nur oder sein seine sich sie sind über um
        und uns vom von vor wann war waren warum was welche welchem welchen welcher welches wem wen
        wer werden wie wir wird wo wurde wurden zu zum zur zwischen""",
    "es": """a al como cómo con cual cuál cuáles cuando cuándo cuántas cuántos de del donde dónde el
        él en entre era es esta está este fue fueron ha han hay la las le lo los más no o para pero
        por que qué quien quién se ser sin sobre son su sus también un una y""",
    "fr": """à a au aux avec c ce ces cette combien comme comment d dans de des du elle en entre est
        et été être il ils je l la le les leur mais n ne nous on ont ou où par pas plus pour
        pourquoi qu quand que quel quelle quelles quels qui quoi s sa se ses son sont sur un une
        vous y""",
    "it": """a ai al alla anche che chi come con cosa da dal dalla degli dei del dell della delle di
        dove e è ed era gli ha hanno i il in l la le lo ma nel nella non o per perché più qual
        quale quali quando si sono su sul tra un una uno""",
    "nl": """aan als bij dan dat de deze die dit door een en er het hoe hoeveel hij ik in is maar
        met naar niet of om ook op te tot tussen uit van voor waar waarom wanneer was wat welke
        werd wie worden wordt ze zijn""",
    "pt": """a à ao aos as com como da das de do dos e é ela ele em entre foi há mais mas na não
        nas no nos o onde os ou para pela pelo por quais qual quando que quem são se ser seu sobre
        sua um uma""",
    "ru": """а бы был была были было быть в во где да для до его ее её если же за и из или их к как
        какая какие каким каких какого какое какой каком когда кто ли между на не но о об он она
        они оно от по почему при с сколько со так также то у уже чем что чтобы эта эти это этот""",
}

# A pattern, since Chinese has no spaces. It spares 目的 (purpose) and 了解 (understand).
CHINESE_STOP_WORDS = (
    "为?什么(?:时候)?|怎么样?|怎样|如何|多少|哪[个些里一种位]?|[谁吗呢是]|(?<!目)的|了(?!解)"
)

STOP_WORDS = {language: frozenset(words.split()) for language, words in _LISTS.items()}
