# What a sentence does in a thread, and the phrases that show it, in English and then Chinese.
# Commas separate phrases, a/b is a choice, and a last ? makes a word optional. Case and apostrophes are ignored.
# The longest phrase wins, so "works as intended" is a limitation although "works" is a success.

advice: >
  you can/could/should/must/might/may, you/youll/youd need/have/want to, you will/would/just/also/only need/have,
  youll/youd need, you need, need/needs to be, has/have to be, must be,
  please/just/simply try/use/set/update/upgrade/install/run/add, can/could you try/use, have you tried,
  try using/setting/running/adding/changing/this/with, make/be sure, instead, i/we/id would? recommend/suggest,
  recommended, the best/easiest/only/correct/right way, one way/option, another option/way, alternatively,
  should do/help/fix/solve, will fix/solve/resolve the/your, is required/needed, requires, you forgot,
  you are/were missing/using, youre missing/using, did you forget, 可以 用/使用/通过/考虑/尝试/先/把/在/将/参考/直接, 你可以, 您可以, 试试, 试下,
  试一下, 建议, 需要, 请 使用/尝试/更新/升级/检查/确保, 即可, 改为, 请 用/将/把/看/重新/下载, 重试, 下载, 就行, 就可以, 就好, 就能, 应该, 确保, 推荐, 用这个, 必须, 检查

change: >
  install/installing/reinstall/reinstalling/uninstall/upgrade/upgrading/update/updating/downgrade/downgrading/pin/pinning,
  set/setting/change/changing/replace/replacing/add/adding/remove/removing/delete/deleting/rename/renaming/switch/switching,
  use/disable/disabling/enable/enabling/pass/specify/modify/edit/rebuild/restart/export/wrap/cast/convert/reduce/increase/pull/revert,
  comment out, 安装, 重装, 卸载, 升级, 更新, 降级, 回退, 设置, 修改, 改 成/为/用/一下, 换 成/用/个, 替换, 添加, 加 上/个/入, 删 除/掉, 去掉, 注释掉, 配置, 关掉, 开启,
  重启, 拉取, 指定

cause: >
  because, due to, caused by, root cause, the reason/cause, the/your problem/issue/error/bug here? is,
  thats/is your problem, this/that/it/which means, the error says/means, comes/came/results/resulted from,
  thats/is why, introduced by/in, is/its/was a/an known/old? bug/problem/issue in/with/of, by default, incompatible,
  mismatch, happens/occurs/occurred when, is/are not/missing a/an? valid/defined/installed, too old/small/large, 因为,
  由于, 原因, 导致, 造成, 引起, 是 因, 不兼容, 默认, 问题 在于/出在

workaround: >
  can easily? be fixed/solved/resolved/avoided by/with, workaround/workarounds, work around,
  the/a/my/one/simple/quick/temporary solution, the fix is/was, quick/simple/temporary/easy fix, heres how/what/a/the,
  here is how/what/a/the, the following, as follows/below, like this/so, for example, the trick,
  to fix/solve/resolve/avoid this/it/that, 解决 方法/办法/方案, 临时, 绕过, 如下, 例如, 比如, 步骤

own_fix: >
  i/ive/we/weve have? just/finally/actually? solved/resolved/fixed/figured/managed,
  i/ive have? just/finally/actually? found/discovered/realized/realised,
  the problem/issue/error/mistake/reason/cause was, it/there was a/my/the mistake/typo/problem, answered my own,
  found/find the/a? solution/answer/problem/issue/cause, figured/figure it/this? out, turns/turned out,
  solved/resolved/fixed it/this? by/with/after, got it/this working/to, made it work, ended up, i had to, all i had,
  i/ive just/simply? changed/switched/upgraded/downgraded/reinstalled/removed/added/replaced/renamed/updated/used,
  for/if anyone/others/those, in my case, solves/resolves/fixes the/this/my/it, helped me, did the trick,
  my mistake/bad/fault, nevermind, never mind, 我 是? 通过/把/改/换, 找到 了/原因/问题, 发现是, 原来是, 后来, 后 就? 解决/正常/可以/好了, 自己解决

landed: >
  fixed/resolved/addressed/implemented/released/landed/merged/added/closed/corrected/shipped in/via,
  fixed/closed/addressed by REFERENCE,
  has/have now/already/since? been fixed/added/merged/released/implemented/addressed/corrected/updated,
  is/was/its/now/already/seems/looks now/already? fixed, seems/appears to be fixed, should now? be fixed,
  should now? work now/again, should now work/be, is/are now supported/available, now supports/supported,
  has/is/was/been merged, fixed now, fixed/works/compiles/builds on/with the? master/main/nightly/latest/trunk,
  REFERENCE closes/fixes/fixed/resolves, pushed/merged/released/published/committed a/the/an fix/update/patch/new,
  latest/new/newest version/release/commit/code/master/main/nightly/image, 已/已经 修复/修正/支持/合并/发布/更新/添加/处理/增加/实现/优化/修改,
  修复了, 修好了, 已在, 最新 版/代码/的, 新版本, 中修复

success: >
  works/worked, is/its/now working, working now/fine/again/great/perfectly, solved/resolved/fixed,
  that/this/it helped/helps, that was/did it, thats it, like a charm, solve/solves/fixes/fixing my/the problem/issue,
  successfully, no problem/error/errors/issue now/anymore, went/goes away, is/are gone, disappears/disappeared,
  you are/were right/correct, youre right/correct, can confirm, all good, was able to, am able to,
  no longer crashes/fails/happens/occurs/reproduces/get/getting/see/seeing, work/works now, will suffice, lifesaver,
  life saver, saved my day, did the job, runs/ran/running fine/well/normally/correctly, is/its ok/okay/fine now,
  sorted out, 可以了, 就 可以了/好了/行了, ok了, 好使, 好了, 解决了, 已/已经 解决, 问题解决, 成功, 正常了, 亲测, 有效, 搞定, 没问题了, 能用了, 跑通, 可行, 管用, 行了, 不报错了

thanks: >
  thanks/thank/thx/thanx/tks/appreciate/appreciated/awesome/perfect/excellent, great, got it, makes sense, i see,
  understood, good to know, 谢谢, 感谢, 多谢, 好的, 明白, 了解, 懂了, 收到, 原来 如此/是这样, 辛苦

failure: >
  still, nope, spoke too soon, no luck/success/effect/difference/change/changes, same error/result/exception, unfortunately/sadly,
  but/however i/it get/got/fails/failed/am, i/ive have? already/also? tried,
  i/im am? get/got/getting/receive/receiving the/this/an/a/another, another/new/different error/issue/problem,
  fails/failed/failing, persists, broken again, 还是 不/会/报/一样/有/没/无法, 仍然, 依然, 依旧, 不行, 没用, 没有用, 无效, 不起作用, 试过, 试了, 又报, 失败

me_too: >
  same here/issue/problem/question/thing/bug, me too, similar issue/problem/error, issue/problem/error/this too,
  issue/problem/error/this as well, i/im am? also have/having/get/getting/facing/seeing/meet/met/encountered,
  any update/updates/news/progress/ideas/idea/solution/solutions/help/luck/workaround/suggestions, bump,
  cant/cannot/couldnt/didnt/not find the/a/any? solution/answer, please help, in advance, 同问, 同样的 问题/错误, 一样的 问题/错误,
  相同的? 问题, 我也 是/遇到/有/一样, 也遇到, 求助, 请问, 蹲, 怎么解决, 如何解决

asks_details: >
  can/could/would you please/also? provide/share/post/paste/send/give/attach/show/tell/confirm/elaborate/explain/describe/upload/clarify,
  please provide/share/post/paste/send/attach/upload, more information/info/details/detail/context, minimal,
  repro/reproduce/reproducible/reproduction/replicate, what/which version, full log/logs/trace/traceback, 提供, 复现,
  发 一下/下, 贴 一下/下, 截图, 详细 信息/日志/描述, 什么版本, 哪个版本

promise: >
  i/we will, ill, well look/fix/add/take/try, let me, will look/investigate/check/take/try/get/update/add/do/fix,
  look/looking into, working on, get back to, stay tuned, will be fixed/added/released/supported, investigating,
  plan/planning/plans to, on the/our roadmap, pr/prs/contributions is/are? welcome, i/im am? going to,
  filed/logged a/an, 我 看看/看下/看一下/试试/试下/查/来, 我们 会/将/正在, 后续, 稍后, 计划, 正在, 排查, 尽快, 下个版本, 下一版

proposal: >
  can/could/must/to be fixed/implemented/added/merged/addressed/resolved/solved,
  we should/could/need/can/want/might/may/decided, we ought, would be nice/good/great/better/useful,
  would/wouldnt be/have/need/make/require, id like/rather/prefer, i would like/rather/prefer,
  i think/guess/suspect/feel/presume, i dont think/see, i agree, agreed, in favor/favour, ought to,
  proposal/proposing/propose, rfc, imo/imho, 我觉得, 我认为, 我们 应该/可以, 希望 能/增加/支持

reproduces: >
  test case, testcase, backtrace, reproduces/reproduced/repros, triggers/triggered, i just? hit,
  i ran into, im hitting, reduced/minimized/minified, 重现

limitation: >
  not currently/yet? supported/possible/available/allowed, isnt/arent supported/possible/allowed,
  dont/doesnt/not currently? support/allow, no way, unsupported, by design,
  is/thats/its expected/intended/intentional/normal, expected/intended behavior/behaviour,
  works/working as intended/expected/designed, limitation, only supports/supported/works, you cant/cannot,
  you can not, not a bug, deprecated, there is/are no, currently, 不支持, 只支持, 仅支持, 暂 不/时, 目前, 正常现象, 是正常的, 不能, 只能

declining: >
  wont/not fix/add/support/change/implement/do, wontfix, not planned, no plan/plans to, out of/outside the? scope,
  decided against/not, not going/planning to, dont/not plan/intend/want to, unlikely to add/support/change,
  dont think we should/will/want, 不打算, 不会 支持/修复, 没有计划, 不考虑
pointer: >
  check out, refer to, take/have a look at, see here/the/this/LINK,
  documentation/docs/readme/guide/faq/tutorial/example, 参考, 文档, 参见, 详见, 教程

sign_off: >
  hope/hopefully this/that/it helps, hth, let me/us know, good luck, 希望 对你/能/有

glad: >
  glad, youre welcome, you are welcome, good/great/happy to hear, congratulations, 不客气, 不用客气

answer: >
  yes/yep/yeah/correct/exactly/indeed, 是的, 对的, 不是的, 可以的

hedge: >
  not sure, dont know, no idea, i wonder, wondering, weird/strange/odd, 不确定, 不知道, 不清楚, 奇怪

closing: >
  closing, close/closed this/it/the, can be closed, reopen, re open, cc, ping, triage, nominating, assign,
  label/labels, milestone, 关闭

dismissal: >
  duplicate/dupe/dup/duplicates of/REFERENCE, as a? duplicate/dupe/dup, is/its a duplicate/dupe/dup,
  closing/closed/close this/it? in favor/favour of, as stale, is stale, inactivity, lack of activity/response,
  no/not had? recent/further activity, automatically marked/closed, been moved to, moved/moving to REFERENCE/LINK,
  has/have/was/is? been? merged into this issue/bug/ticket/report/one, has/have/was/is? been? merged into issue/bug,
  label bot, superseded by, 重复 问题/的/issue, 与 REFERENCE 重复, 长时间 未/没有/无, 长期 未/没有/无, 自动关闭
