ASSIGNMENT = "@ASSIGNMENT@"
# If this notebook is not inside the handout, as on Colab, it gets the handout from here: a git repository, or the
# address or path of a .zip or .tar.gz. If it is empty, upload that file beside the notebook.
HANDOUT = "@URL@"

import shutil, subprocess, sys, urllib.request
from pathlib import Path

def find_handout() -> "Path | None":
    places = [Path.cwd(), *Path.cwd().parents, *Path.cwd().glob("handout"), *Path.cwd().glob("handout/*")]
    return next((it for it in places if (it / "spanlab").is_file() and (it / "assignments" / ASSIGNMENT).is_dir()), None)

if find_handout() is None:
    archives = (".zip", ".tar.gz", ".tgz")
    if not HANDOUT:
        for upload in Path.cwd().iterdir():
            if upload.name.endswith(archives):
                shutil.unpack_archive(upload, "handout")
    elif not HANDOUT.endswith(archives):
        subprocess.run(["git", "clone", "--depth=1", "--", HANDOUT, "handout"], check=True)
    elif "://" in HANDOUT:
        shutil.unpack_archive(urllib.request.urlretrieve(HANDOUT, Path(HANDOUT).name)[0], "handout")
    else:
        shutil.unpack_archive(HANDOUT, "handout")
root = find_handout()
if root is None:
    raise FileNotFoundError(f"No handout with {ASSIGNMENT} is here. Upload its zip, or set HANDOUT above.")

sys.path.insert(0, str(root / "scripts"))
import spanlab_notebook
lab = spanlab_notebook.set_up(root, ASSIGNMENT)
