"""Words that tell a reader nothing. A small tracker has too few issues to show that they are common."""

FILLER = frozenset(
    """
    about actually after again all also am an and any anyone are as at be been before but by can cannot could did do
    does doesn don each enough error even fails for from get gets getting got had has have help here how if in into
    is issue it its just like me more most much my need no not now of on one only or other our out please problem
    really run running same see seems should since so some still than thank thanks that the their them then there
    these they this to too tried try trying up us use used using very want was way we were what when where which
    while who why will with without work works would you your
    """.split()  # noqa: SIM905
)
