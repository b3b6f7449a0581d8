# The public search page, in each language.
en:
  name: English
  title: Search before you file
  prompt: Describe the problem in a few words, or paste the error.
  search: Search
  limits: What you type is not stored. Up to {characters:,} characters, and {searches} searches a minute.
  likely: Likely matches
  weak: Less likely
  only_weak: Nothing matches well. These are the nearest
  nothing: Nothing like it was found.
  states: {open: Open, closed: Closed, merged: Merged}
  kinds: {change: Pull request, page: Docs}
  same_crash: Same crash
  fixed_in: Fixed in {version}
  released_in: Released in {version}
  standings: {fixed: Fixed, unreleased: "Fixed, not released yet", fix_pending: A fix is proposed}
  declined: Will not be changed
  worked: What worked
  suggested: What was suggested
  explained: What the maintainers said
  not_here: Not your problem?
  file: File a new issue
  takes_text: It opens the form with your text filled in. Nothing is posted until you submit it there.
  is_cut: It opens the form with the start of your text. Paste the rest there.
  troubles:
    too_long: That is more than {characters:,} characters. Keep the error and the lines around it.
    busy: There are too many searches just now. Try again in a minute.
    no_model: The search is still reading this project's issues. Try again in a few minutes.
    failed: The search failed. You can still file your issue.
zh:
  name: 中文
  title: 提交前先搜一搜
  prompt: 用几个词描述问题，或粘贴报错信息。
  search: 搜索
  limits: 你输入的内容不会被保存。最多 {characters:,} 个字符，每分钟最多搜索 {searches} 次。
  likely: 很可能相关
  weak: 可能性较低
  only_weak: 没有很匹配的结果，以下是最接近的
  nothing: 没有找到类似的内容。
  states: {open: 未关闭, closed: 已关闭, merged: 已合并}
  kinds: {change: 合并请求, page: 文档}
  same_crash: 同一个崩溃
  fixed_in: 已在 {version} 中修复
  released_in: 已随 {version} 发布
  standings: {fixed: 已修复, unreleased: 已修复，尚未发布, fix_pending: 已有人提交修复}
  declined: 不会修改
  worked: 有效的办法
  suggested: 有人建议
  explained: 维护者的说明
  not_here: 不是你遇到的问题？
  file: 提交新的 Issue
  takes_text: 将打开已填入你的文字的表单。在那里确认提交之前，不会发布任何内容。
  is_cut: 表单中只会填入你的文字的开头，请在那里粘贴其余部分。
  troubles:
    too_long: 内容超过了 {characters:,} 个字符。请只保留报错及其前后几行。
    busy: 当前搜索过多，请一分钟后再试。
    no_model: 仍在读取本项目的 Issue，请几分钟后再试。
    failed: 搜索失败。你仍然可以提交 Issue。
