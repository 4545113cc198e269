"""A batch folder belongs to one assignment and one secret. Its sheet would be wrong for any other."""

from warpgrade.assignment import SECRET_FILE, Assignment
from warpgrade.batch.store import Owner, State, Store
from warpgrade.batch.tables import read_number, read_table
from warpgrade.errors import WarpgradeError
from warpgrade.report import Outline


def _is_same(earlier: Owner, now: Owner) -> bool:
    """An assignment may gain tasks, or lose some, or have its title corrected where it lies."""
    before, after = set(earlier["tasks"]), set(now["tasks"])
    if earlier["title"] == now["title"]:
        return before <= after or after <= before
    return before == after and earlier["root"] == now["root"]


def _recovered(store: Store, max_score: float) -> State:
    """What final.csv tells of a folder from version 0.1, or of one that has lost its state."""
    state, path = store.state(), store.root / "final.csv"
    table = read_table(path, lambda cells, _: "final_score" in cells) if path.exists() else None
    if table is None:
        return {}
    finals = {table.cell(row, "id").removeprefix("'"): table.cell(row, "final_score") for row in table.rows}
    scale = (state.get("worth") or max_score) / max_score
    numbers = ((id, read_number(final)) for id, final in finals.items())
    found: State = {"finals": finals, "exported": {id: [n * scale] for id, n in numbers if n is not None}}
    return found | {"accepted": finals, "ignores_commits": True} if "scores" in state else found


def claim_for(store: Store, course: Assignment, outline: Outline) -> None:
    now = Owner(title=outline["title"], tasks=list(course.tasks), root=str(course.root))
    recorded, result = store.state().get("assignment"), store.any_result()
    if result:
        report = result["report"]
        tasks = [task["name"] for task in report["tasks"]]
        earlier = recorded or Owner(title=report["title"], tasks=tasks, root="")
        if not _is_same(earlier, now):
            raise WarpgradeError(
                f'{store.root} holds the grades of "{earlier["title"]}" ({", ".join(earlier["tasks"])}), '
                f'and this is "{now["title"]}" ({", ".join(now["tasks"])}). Give --out a new folder. '
                "If it is the same assignment, change its title, add tasks and drop tasks in separate runs."
            )
        if not recorded:
            store.update_state(_recovered(store, report["max_score"] or 1))
    store.update_state({"assignment": now})


def require_secret(store: Store, course: Assignment) -> None:
    """Before its first use, which would make a new one."""
    if not (course.root / SECRET_FILE).exists() and store.any_result():
        raise WarpgradeError(
            f"{course.root / SECRET_FILE} is missing, and the grades in {store.root} came from it. "
            "Copy it from whoever graded them. If it is lost, --regrade makes a new one and grades everyone "
            "on new values."
        )


def require_seed(store: Store, course: Assignment, seed: int) -> None:
    """The seed derives from the secret."""
    if (result := store.any_result()) and result["report"]["seed"] != seed:
        raise WarpgradeError(
            f"{course.root / SECRET_FILE} is not the one that the grades in {store.root} came from. "
            "For another assignment, give --out a new folder. For this one, restore the secret, or grade "
            "everyone on new values with --regrade."
        )
