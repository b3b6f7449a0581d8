import json

from classifier.fixes.threads.parsing import parse_thread
from classifier.fixes.threads.solution import find_solution
from scripts import fit_fixes
from tests.fixes.threads import thread, user

# Made-up threads, in which the fix is always the comment with a link. No prior weight says so.
FIX, CHATTER = "The page https://example.com/setup covers it all.", "The weather here covers it all."


def record(number):
    bodies = [CHATTER] * 3
    bodies[number % 3] = FIX
    comments = [{"body": body, "is_solution": body == FIX} for body in bodies]
    return {"number": number, "title": "Export crashes", "state": "closed", "comments": comments}


def test_the_script_learns_what_marks_a_fix_and_reports_it_beside_the_baseline(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(fit_fixes, "SHUFFLES", 1)
    threads, output = tmp_path / "threads.jsonl", tmp_path / "weights.json"
    threads.write_text("".join(f"{json.dumps(record(number))}\n" for number in range(30)))

    fit_fixes.main([str(threads), "--output", str(output)])

    weights = json.loads(output.read_text())
    unseen = thread(user(CHATTER), user(CHATTER), user(FIX), user(CHATTER))
    assert find_solution(unseen, parse_thread(unseen), weights).comment.position == 2
    baseline, cross_validated = capsys.readouterr().out.splitlines()
    assert "baseline (the first reply): picked 0.333" in baseline
    assert "cross-validated: picked 1.000" in cross_validated
