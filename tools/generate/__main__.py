from pathlib import Path

from tools.generate import all_outputs

for name, text in all_outputs().items():
    (Path(__file__).parents[2] / name).write_text(text, encoding="utf-8")
