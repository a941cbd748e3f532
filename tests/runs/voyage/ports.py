from pathlib import Path

LAST = int((Path(__file__).parent / "ports.csv").read_text().split(",")[-1])
