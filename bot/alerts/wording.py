"""The sentences of chat messages, in English and Chinese."""

from bot.chat.message import Line
from bot.comment.quoting import cleaned

LONGEST_TITLE = 200
SENTENCES = {
    "surge": (
        "A crash is surging in {repo}: {count} reports this week.",
        "{repo} 中有崩溃激增：本周已有 {count} 次报告。",
    ),
    "regression": (
        "A regression in {repo}, perhaps: a fixed problem is back.",
        "{repo} 可能出现回归：已修复的问题再次出现。",
    ),
    "area": ("A new issue in {repo}, under {label}.", "{repo} 有新的 issue，属于 {label}。"),
    "approval": ("Waiting for approval in {repo}: {count}.", "{repo} 有待审批的操作：{count} 个 issue。"),
    "token": (
        "The forge {forge} refuses the bot's token, so nothing is read or posted. Run `dejabug doctor`.",
        "{forge} 拒绝了机器人的令牌，目前无法读取或发布。请运行 `dejabug doctor`。",
    ),
    "sync": (
        "The sync of {repo} has failed for over an hour. Run `dejabug doctor`.",
        "{repo} 的同步已持续失败超过一小时。请运行 `dejabug doctor`。",
    ),
    "daily": ("The last day in {repo}", "{repo} 的每日摘要"),
    "weekly": ("The last week in {repo}", "{repo} 的每周摘要"),
    "came in": (
        "New issues: {count}. The bot answered {answered}.",
        "新增 issue {count} 个，机器人回复了 {answered} 个。",
    ),
    "waits": ("Waiting: {count} in the inbox, {held} for approval.", "待处理：收件箱 {count} 个，待审批 {held} 个。"),
    "most asked": ("Most asked in {days} days:", "{days} 天内问得最多的："),
    "asked": ("{count} times: {title}", "{count} 次：{title}"),
    "more": ("And {count} more.", "另有 {count} 个。"),
    "crash": ("{error} in {function}", "{function} 中的 {error}"),
    "runs": ("The reporter runs {version}.", "报告者使用的版本是 {version}。"),
    "fix": ("The fix: {title}", "修复：{title}"),
    "released": ("Fixed in {release} by {title}", "已在 {release} 中修复：{title}"),
    "under way": ("A fix is under way: {title}", "修复正在进行中：{title}"),
    "proposed": (
        "A fix has been proposed, and no maintainer has accepted it yet: {title}",
        "有人提出了修复，但尚未被维护者接受：{title}",
    ),
    "unreleased": ("Fixed, but not released yet: {title}", "已修复，但尚未发布：{title}"),
    "original": ("First reported in {title}", "最早的报告：{title}"),
    "file": ("Likely owner: {names} (CODEOWNERS, {detail})", "可能的负责人：{names}（CODEOWNERS：{detail}）"),
    "label": ("Likely owner: {names} (the label {detail})", "可能的负责人：{names}（标签 {detail}）"),
    "fixer": ("Likely owner: {names} (who fixed #{detail})", "可能的负责人：{names}（曾修复 #{detail}）"),
    "dashboard": ("In the dashboard:", "在控制台中查看："),
    "test": ("This is a test from dejabug. Alerts will come here.", "这是 dejabug 的测试消息，告警将发送到这里。"),
    "known": ("A known issue ({state}): {title}", "已知问题（{state}）：{title}"),
    "related": ("Possibly related ({state}): {title}", "可能相关（{state}）：{title}"),
    "open": ("open", "未关闭"),
    "closed": ("closed", "已关闭"),
    "worked": ("What worked in {title}:", "{title} 中有效的做法："),
    "suggested": ("What was suggested in {title}:", "{title} 中建议的做法："),
    "answer": ("The maintainers' answer to this error:", "维护者对此错误的回答："),
    "docs": ("From the docs, {title}:", "文档中的说明（{title}）："),
    "nothing": ("Nothing found: no past issue is likely enough.", "没有找到相关的 issue。"),
    "no question": ("Mention me with a question or a traceback.", "请在提及我时附上问题或报错堆栈。"),
}


class Words:
    def __init__(self, language: str) -> None:
        self._position = ("en", "zh").index(language)

    def text(self, key: str, **values: object) -> str:
        return SENTENCES[key][self._position].format(**values)

    def line(self, key: str, url: str | None = None, **values: object) -> Line:
        return Line(self.text(key, **values), url)


def one_line(text: str) -> str:
    """Secrets are taken out before the text is shortened, as half a token is no longer known for one."""
    whole = " ".join(cleaned(text).split())
    return whole if len(whole) <= LONGEST_TITLE else f"{whole[:LONGEST_TITLE]}…"


def titled(number: int, title: str, path: str = "") -> str:
    return f"{path}#{number} {one_line(title)}"
