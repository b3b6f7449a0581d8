"""Stop words: those that tell a reader nothing. A small tracker has too few issues to show that they are common."""

FILLER = frozenset(
    """
    able about above actually after again all almost already also although always am among an and another any anybody
    anyone anything anyway apparently are aren around as at away basically be because becomes been before being below
    besides between both but by came can cannot come comes could currently did didn do does doesn doing don done
    during each either else enough error especially even ever every everything exactly fails far few find for found
    from get gets getting give given gives giving go goes going gone good got guys had hadn happen happened happening
    happens has hasn have haven having he hello help her here hey hi him his hope how however idea ideas if in instead
    into is isn issue issues it its itself just keep keeps kind know let like ll look looking looks lot lots made make
    makes making many may maybe me might mine more most much must my myself need needed needs neither never nice no
    nor normal not nothing now of off ok okay on once one only onto or other others otherwise our ours out over own
    perhaps please possible pretty probably problem problems quite rather re really run running same say saying says
    see seem seemed seems seen shall she should shouldn simply since so some somebody somehow someone something
    sometimes somewhere sorry still such supposed sure take takes tell than thank thanks that the their them then
    there therefore these they thing things think this those though through thus to together told too took toward
    tried try trying under unless until up upon us use used uses using usually ve very via want wanted wants was wasn
    way ways we well went were weren what whatever when whenever where whether which while who whole whom whose why
    will wish with within without won wonder wondering work worked working works would wouldn yes yet you your yours
    """.split()  # noqa: SIM905
)
CHINESE_FILLER = frozenset(
    """
    在哪里 哪个 哪些 怎么样 怎么办 如何 为什么 是什么 请问 可以 是否 能不能 有没有 是不是 一个 这个 那个 问题 谢谢 我们
    """.split()  # noqa: SIM905
)
