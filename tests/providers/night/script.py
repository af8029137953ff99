"""The mock model's part in each task, and its log of what it was asked."""

import contextlib
import re
import threading
import time
from collections import defaultdict
from typing import NamedTuple

from tests.providers.night import shop
from tests.providers.night.plan import Fate
from tests.providers.test_questions import question
from tests.support.model_server import call
from tests.support.waiting import until

LIMIT_LASTS = 10  # seconds
_TASK = re.compile(r"(?m)^Add the rule (r\d+)")
HAND_BACK = "cannot land"


class Asked(NamedTuple):
    """One request to the model."""

    prompt: str  # empty if it brings a tool's result
    times_told: int  # how often its conversation has the task's own prompt
    is_served: bool
    is_at_night: bool


class Script:
    def __init__(self, server, clis, tasks, repo):
        self._server, self._clis, self._repo = server, clis, repo
        self._tasks = {task.name: task for task in tasks}
        self._steps = {task.name: self._first_steps(task) for task in tasks}
        self._errors = {task.name: 4 if task.is_severe else 1 for task in tasks if task.fate is Fate.ERRORS}
        self._limits = {task.name for task in tasks if task.fate is Fate.LIMIT}
        self.log = defaultdict(list)
        self.to_kill = []  # the names of tasks whose answer is held until their CLI is killed
        self.morning = threading.Event()
        server.script = self._reply

    def _work(self, task, is_mended=False):
        command = shop.work(task, self._tasks.values(), is_mended)
        if task.fate is Fate.PERMISSION:
            return f"[[run {command}]]"
        return self._clis[task.cli].run_unasked(command)

    def _first_steps(self, task):
        cli = self._clis[task.cli]
        work = self._work(task)
        match task.fate:
            case Fate.JOB:
                return [work, cli.start_job(shop.job(task, cli.box.home))]
            case Fate.QUESTION if (
                task.cli == "codex"
            ):  # it asks without waiting, and takes the answer as a prompt
                asked = {"title": f"Which rate for {task.name}?", "options": ["Low", "High"]}
                return [work, call("request_user_input_async", questions=[asked])]
            case Fate.QUESTION:
                return [work, cli.put_questions(question(f"Which rate for {task.name}?", "Low", "High"))]
        return [work]

    def _failure(self, task, request):
        """The directive with which this request fails, if it does. A used-up plan needs none."""
        if task.name in self._limits and (request.tool_output is not None or not task.is_severe):
            self._limits.remove(task.name)
            self._server.use_up(request.key, LIMIT_LASTS)
        if self._server.resets.get(request.key, 0) > time.time() - 0.1:
            return "[[error 503]]"  # only if the limit ends in this very moment
        if self._errors.get(task.name):
            self._errors[task.name] -= 1
            return f"[[error {529 if task.cli == 'claude' else 500}]]"
        if task.fate is Fate.REFUSED and not self.morning.is_set():
            return "[[error 400]]"
        return None

    def _reply(self, request):
        named = [found[1] for text in request.history if (found := _TASK.search(text))]
        task = self._tasks[named[0]]
        failure = self._failure(task, request)
        told = sum(text.lstrip().startswith(task.title) for text in request.history)
        self.log[task.name].append(Asked(request.prompt, told, not failure, not self.morning.is_set()))
        return failure or self._next_step(task, request)

    def _next_step(self, task, request):
        steps = self._steps[task.name]
        if HAND_BACK in request.prompt and (task.fate is not Fate.STAYS_BROKEN or self.morning.is_set()):
            steps.append(self._work(task, is_mended=True))
        if steps:
            return steps.pop(0)
        if task.fate is Fate.KILLED and not self.morning.is_set():
            self.to_kill.append(task.name)
            self.morning.wait()
        if task.partner:  # it takes its time, but not for so long that its CLI gives up
            with contextlib.suppress(AssertionError):
                until(
                    (self._repo / f"shop/rule_{task.partner.name}.py").exists, patience=120, longest_gap=0.5
                )
        return "[[say Done.]]"
