"""Six procedures in Optuna's dashboard, a single-page app for experiments, judged in its storage."""

from contextlib import AbstractContextManager
from typing import Any

import optuna
import optuna_dashboard
from optuna.trial import FrozenTrial, TrialState, create_trial
from playwright.sync_api import Locator

from benchmarks.apps.site import Job, Names, Site
from benchmarks.scripted.app import serving
from benchmarks.scripted.command import main
from benchmarks.scripted.person import Person

Studies = dict[str, dict[str, Any]]  # by name: the direction, the note, and each trial's value or state
KINDS = ("sweep", "baseline", "ablation", "search")


def create(names: Names, studies: Studies) -> Job:
    name, direction = names.of(*KINDS), names.random.choice(("Minimize", "Maximize"))
    studies[name] = {"direction": direction.lower(), "note": "", "trials": []}

    def perform(person: Person) -> None:
        person.click(person.page.get_by_role("button", name="Create"))
        person.type(_dialog(person).get_by_label("Study name"), name)
        person.click(_dialog(person).get_by_role("combobox"))
        person.click(person.page.get_by_role("option", name=direction))
        _close(person, "Create")

    wordings = ['Create a study "{0}" with the direction {1}.', 'Start a new study called "{0}", set to {1}']
    wordings += ['I need a study to {1}, named "{0}"', 'Add the study "{0}" ({1}).']
    return Job([each.format(name, direction) for each in wordings], perform)


def rename(names: Names, studies: Studies) -> Job:
    old, new = names.random.choice(list(studies)), names.of(*KINDS)
    studies[new] = studies.pop(old)

    def perform(person: Person) -> None:
        person.click(_card(person, old).get_by_label("rename study"))
        person.type(_dialog(person).get_by_label("Study name"), new)
        _close(person, "Rename")

    wordings = ['Rename the study "{0}" to "{1}".', 'The study "{0}" should be called "{1}"']
    wordings += ['Use "{1}" as the new name of "{0}".', 'Change the name of "{0}" to "{1}"']
    return Job([each.format(old, new) for each in wordings], perform, record=old)


def delete(names: Names, studies: Studies) -> Job:
    del studies[name := names.random.choice(list(studies))]

    def perform(person: Person) -> None:
        person.click(_card(person, name).get_by_label("delete study"))
        _close(person, "Yes")

    wordings = ['Delete the study "{}".', 'Remove "{}"', '"{}" is finished with, so delete it.', 'Drop the study "{}"']
    return Job([each.format(name) for each in wordings], perform, record=name)


def note(names: Names, studies: Studies) -> Job:
    name = names.random.choice(list(studies))
    studies[name]["note"] = text = f"Ask {names.of()} about seed {names.random.randint(10, 99)}"

    def perform(person: Person) -> None:
        _open(person, name, "Note")
        person.click(person.page.locator("main").get_by_test_id("EditIcon"))
        person.type(person.page.locator("main").get_by_role("textbox"), text)
        person.click(person.page.get_by_role("button", name="Save"))
        person.page.wait_for_timeout(500)

    wordings = ['Write the note "{1}" on the study "{0}".', 'On "{0}", leave a note that says "{1}"']
    wordings += ['Set the note of "{0}" to "{1}"', 'Annotate the study "{0}" with "{1}".']
    return Job([each.format(name, text) for each in wordings], perform, record=name)


def fail_trial(names: Names, studies: Studies) -> Job:
    trials = studies[name := names.random.choice(list(studies))]["trials"]
    number = names.random.choice([place for place, trial in enumerate(trials) if trial == "RUNNING"])
    trials[number] = "FAIL"

    def perform(person: Person) -> None:
        _open(person, name, "Trials (List)")
        person.click(person.page.get_by_text(f"Trial {number}", exact=True))
        person.click(person.page.get_by_role("button", name="Fail Trial"))
        person.page.wait_for_timeout(500)

    wordings = ['Mark trial {1} of "{0}" as failed.', 'In the study "{0}", fail trial {1}']
    wordings += ['Trial {1} in "{0}" hangs, please fail it.', 'Fail the running trial {1} of the study "{0}"']
    return Job([each.format(name, number) for each in wordings], perform, record=name)


def trial_value(names: Names, studies: Studies) -> Job:
    trials = studies[name := names.random.choice(list(studies))]["trials"]
    number = names.random.choice([place for place, trial in enumerate(trials) if trial != "RUNNING"])

    def perform(person: Person) -> str:
        _open(person, name, "Trials (List)")
        person.click(person.page.get_by_text(f"Trial {number}", exact=True))
        return person.page.get_by_text("Value", exact=True).locator("+ *").inner_text()

    wordings = ['What is the value of trial {1} in "{0}"?', 'In the study "{0}", what did trial {1} score?']
    wordings += ['Look up the value of trial {1} of "{0}".', 'Which value did "{0}" reach in trial {1}?']
    return Job([each.format(name, number) for each in wordings], perform, str(trials[number]), name)


def _card(person: Person, name: str) -> Locator:
    if person.slips():  # some search first
        person.type(person.page.get_by_placeholder("Search study"), name)
        person.page.wait_for_timeout(700)
    return person.page.locator(".MuiCard-root", has_text=name)


def _open(person: Person, name: str, part: str) -> None:
    person.click(_card(person, name).get_by_role("link"))
    person.page.wait_for_timeout(500)
    person.click(person.page.get_by_role("link", name=part))


def _dialog(person: Person) -> Locator:
    return person.page.get_by_role("dialog")


def _close(person: Person, button: str) -> None:
    person.page.wait_for_timeout(600)  # it takes in a name only half a second after the last key
    person.click(_dialog(person).get_by_role("button", name=button))
    person.page.wait_for_timeout(700)


def _finished(value: float) -> FrozenTrial:
    rate = {"rate": optuna.distributions.FloatDistribution(0, 10)}
    return create_trial(value=value, params={"rate": round(value * 7 % 10, 3)}, distributions=rate)


class Dashboard(Site):
    name, start = "studies", "http://studies.localhost/dashboard"
    jobs = {job.__name__: job for job in (create, rename, delete, note, fail_trial, trial_value)}

    def serve(self) -> AbstractContextManager[int]:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        return serving(lambda *request: self.application(*request))

    def invent(self, names: Names) -> Studies:
        def study() -> dict[str, Any]:
            trials = [*(names.random.randrange(101, 999, 2) / 100 for _ in range(4)), "RUNNING", "RUNNING"]
            return {"direction": "minimize", "note": "", "trials": names.random.sample(trials, len(trials))}

        return {names.of(*KINDS): study() for _ in range(names.random.randint(3, 6))}

    def rename(self, data: Studies, old: str, new: str) -> None:
        data[new] = data.pop(old)

    def load(self, data: Studies) -> None:
        self.storage = optuna.storages.InMemoryStorage()
        self.application = optuna_dashboard.wsgi(self.storage)
        for name, own in data.items():
            study = optuna.create_study(storage=self.storage, study_name=name, direction=own["direction"])
            for trial in own["trials"]:
                study.add_trial(create_trial(state=TrialState.RUNNING) if trial == "RUNNING" else _finished(trial))

    def database(self) -> Studies:
        studies = (
            optuna.load_study(study_name=name, storage=self.storage)
            for name in optuna.get_all_study_names(self.storage)
        )
        return {
            study.study_name: {
                "direction": study.direction.name.lower(),
                "note": optuna_dashboard.get_note(study),
                "trials": [trial.state.name if trial.value is None else trial.value for trial in study.trials],
            }
            for study in studies
        }


if __name__ == "__main__":
    main(Dashboard(), recordings=4)
