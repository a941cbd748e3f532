import re
import time

import pytest

from kibitz.cli import progress
from kibitz.cli.progress import with_progress


def test_long_work_prints_lines_where_there_is_no_terminal(monkeypatch, capsys):
    def work(on_progress=None):
        on_progress("Solving \x1b[2J", 1200, 0.25)
        while "Solving" not in (printed := capsys.readouterr()).err:
            time.sleep(0.005)
        return printed

    monkeypatch.setattr(progress, "LINE_SECONDS", 0.01)
    out, errors = with_progress(work, "deals")()
    assert not out
    assert re.search(r"\[0:00:\d\d\] Solving \\x1b\[2J, 1,200 deals, 25% done", errors)


def test_short_work_prints_nothing(capsys):
    assert with_progress(lambda on_progress=None: on_progress("Playing", 5, None) or 7)() == 7
    assert capsys.readouterr() == ("", "")


def test_only_work_that_can_resume_says_so_at_ctrl_c(capsys):
    def interrupt():
        raise KeyboardInterrupt

    for work, says in [(interrupt, False), (lambda resume=False: interrupt(), True)]:
        with pytest.raises(KeyboardInterrupt):
            with_progress(work)()
        assert ("--resume" in capsys.readouterr().err) == says
