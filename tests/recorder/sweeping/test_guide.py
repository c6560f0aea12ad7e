import re
import shlex

from tests.commands import ROOT, run

BLOCKS = re.findall(r"```(\w*)\n(.*?)```", (ROOT / "docs/guide.md").read_text("utf-8"), re.DOTALL)


def columns(line):
    return re.split(r"\s{2,}", line.strip())


def variants(table):
    return sorted(columns(line)[1] for line in table[2:])


def test_the_guide_works_as_written(tmp_path):
    for language, text in BLOCKS:
        if language in ("python", "yaml"):
            (tmp_path / re.match(r"# (\S+)", text)[1]).write_text(text, "utf-8")
        elif language == "sh":
            for line in text.splitlines():
                result = run(*shlex.split(line.removeprefix("python -m ")), cwd=tmp_path)
                assert result.returncode == 0, f"{line}\n{result.stdout}\n{result.stderr}"
        else:
            shown, printed = text.splitlines(), result.stdout.splitlines()
            assert columns(printed[0]) == columns(shown[0])
            assert variants(printed) == variants(shown)
    assert len({tuple(columns(line)[2:]) for line in printed[2:]}) == 4, "the node changes how the car drives"
    assert (tmp_path / "ahead.html").is_file()
    assert {path.suffix for path in (tmp_path / "sweeps/compare").glob("ranking-*")} == {".csv", ".html"}
