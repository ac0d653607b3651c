"""What the cells of a handout's notebook call. Each step runs the launcher, as a student would in a terminal."""

import html
import importlib
import subprocess
import sys
from pathlib import Path

# Only a notebook's kernel has this package, so the type checker is not asked to find it.
ipython = importlib.import_module("IPython")


class Lab:
    """One assignment of the handout at `root`."""

    def __init__(self, root: Path, assignment: str) -> None:
        self.root = root
        self.assignment = assignment
        self.work = root / "build" / "notebook" / assignment
        self.work.mkdir(parents=True, exist_ok=True)

    def run(self, *arguments: str) -> int:
        """Runs `./spanlab ARGUMENTS`, shows its output as it comes, and returns its status."""
        # Unpacking a zip loses the launcher's mode, so bash is named.
        with subprocess.Popen(
            ["bash", "spanlab", *arguments],
            cwd=self.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            try:
                for line in process.stdout or []:
                    print(line, end="", flush=True)
            except KeyboardInterrupt:
                process.terminate()
                raise
        return process.returncode

    def save(self, line: str, cell: str) -> None:
        """Writes a `%%task FILE` cell to that file of the assignment."""
        file = self.root / "assignments" / self.assignment / line.strip()
        if file.suffix not in (".cuh", ".toml") or file.name != line.strip() or not file.is_file():
            raise ValueError(f"{self.assignment} has no file {line.strip()!r}. Restore the first line of this cell.")
        # This comment stands where the cell has `%%task`, so both have the same line numbers.
        text = f"{'#' if file.suffix == '.toml' else '//'} {self.assignment}/{file.stem}\n{cell}"
        last_saved = self.work / file.name
        self._keep_other_work(file, [text.encode(), last_saved.read_bytes() if last_saved.exists() else b""])
        for target in (file, last_saved):
            target.write_text(text, encoding="utf-8")
        print(f"Saved {file.relative_to(self.root)}")

    def _keep_other_work(self, file: Path, own_texts: list[bytes]) -> None:
        """Copies a file that did not come from this notebook, since running every cell would put a skeleton over it."""
        earlier = file.read_bytes()
        if any(earlier.strip() in (text.strip(), text.partition(b"\n")[2].strip()) for text in own_texts):
            return
        folder = self.root / "replaced" / self.assignment
        folder.mkdir(parents=True, exist_ok=True)
        number = 1
        while (copy := folder / f"{file.name}.{number}").exists():
            number += 1
        copy.write_bytes(earlier)
        print(f"What the file held before is kept in {copy.relative_to(self.root)}")

    def check(self, task: str, *options: str) -> None:
        """Grades one task, or "answers". The options are those of `spanlab check`."""
        self.run("check", f"{self.assignment}/{task}", *options)

    def report(self, command: str = "check") -> None:
        """Grades the assignment and shows its report. With "bench", the report also has every size and input."""
        page = self.work / "report.html"
        page.unlink(missing_ok=True)
        self.run(command, self.assignment, "--report", str(page))
        if page.exists():
            # In a frame, the page's styles and the notebook's leave each other alone.
            source = html.escape(page.read_text(encoding="utf-8"))
            frame = f'<iframe title="Report" srcdoc="{source}" style="width: 100%; height: 800px; border: 0"></iframe>'
            ipython.display.display({"text/html": frame, "text/plain": f"The report is {page}"}, raw=True)

    def pack(self) -> None:
        """Makes the zip to hand in. On Colab, whose disk does not last, the browser downloads it too."""
        if self.run("pack", self.assignment) != 0:
            raise RuntimeError("No zip was made. The lines above say why.")
        archive = self.root / f"{self.assignment}.zip"
        print(f"Hand in {archive}")
        if "google.colab" in sys.modules:
            importlib.import_module("google.colab.files").download(str(archive))


def set_up(root: Path, assignment: str) -> Lab:
    """Gets the grader ready, measures a GPU that has no profile yet, and defines `%%task`."""
    lab = Lab(root, assignment)
    if lab.run("--version") != 0:
        raise RuntimeError("The grader could not be set up. The lines above say why.")
    if lab.run("calibrate", "--if-missing") != 0:
        print("Your GPU could not be measured, so predictions will be for another. Grading works all the same.")
    ipython.get_ipython().register_magic_function(lab.save, "cell", "task")
    return lab
