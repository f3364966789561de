"""Jars for the JVM clients, fetched by Maven with the user's own settings."""

import subprocess
from pathlib import Path

COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
JARS = Path(__file__).resolve().parents[2] / "build" / "jars"


def jar(group, artifact, version):
    path = JARS / f"{artifact}-{version}.jar"
    if not path.exists():
        options = [f"-Dartifact={group}:{artifact}:{version}", f"-DoutputDirectory={JARS}"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", COPY, *options], check=True)
    return path
