"""docs/tutorial.md, run as a reader would run it."""

import re
import shlex
import subprocess

from support import KEMRIG, ROOT, environment, needs


@needs("cc")
def test_the_tutorial_leads_to_a_latex_table(tmp_path):
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.S | re.M)
    workspace = tmp_path / "my paper"
    workspace.mkdir()
    script = "\n".join([f'kemrig() {{ {shlex.join(KEMRIG)} "$@"; }}', *blocks])
    env = {key: value for key, value in environment().items() if not key.startswith("MAKE")}
    done = subprocess.run(
        ["sh", "-ec", script], cwd=workspace, env=env, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "warning" not in done.stderr
    assert re.search(r"\b[1-9]\d* passed, 0 failed", done.stdout)
    assert re.search(r"half_product +3 ", done.stdout)
    assert any(workspace.glob("build/make/**/my-sort/libkem.a"))
    table = (workspace / "tables.tex").read_text()
    assert all(word in table for word in (r"\toprule", "karatsuba", "neon-good-thomas"))
