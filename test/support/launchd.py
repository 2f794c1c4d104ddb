"""A strict stand-in for launchctl and launchd, written from their man pages and reported exit codes.

usage: launchd.py STATE_FOLDER VERB ARGUMENT...
Besides launchctl's verbs there are `_check FILE`, `_minute MINUTE` (a calendar tick) and `_power-cut`.
"""
import fcntl
import json
import os
import plistlib
import signal
import subprocess
import sys
import time
from pathlib import Path

STATE = Path(sys.argv[1])
DOMAIN = f"gui/{os.getuid()}"
# launchd.plist(5), as far as this stand-in honours it. Any other key is refused.
KEYS = {
    "Label": str,
    "ProgramArguments": list,
    "RunAtLoad": bool,
    "StartCalendarInterval": list,
    "ThrottleInterval": int,
    "ProcessType": str,
    "ExitTimeOut": int,
}


def fail(code, message):
    print(message, file=sys.stderr)
    sys.exit(code)


def read_plist(path):
    job = plistlib.loads(Path(path).read_bytes())
    status = os.stat(path)
    assert status.st_uid == os.getuid() and not status.st_mode & 0o022, "bad ownership or permissions"
    for key, value in job.items():
        assert type(value) is KEYS.get(key), f"unknown or mistyped key {key}"
    assert Path(path).name == job["Label"] + ".plist", "the file is not named after its label"
    assert all(type(word) is str for word in job["ProgramArguments"]) and os.path.isabs(job["ProgramArguments"][0])
    assert job.get("ProcessType", "Standard") in ("Background", "Standard", "Adaptive", "Interactive")
    assert job.get("ExitTimeOut", 5) > 0
    for entry in job.get("StartCalendarInterval", []):
        assert list(entry) == ["Minute"] and type(entry["Minute"]) is int and 0 <= entry["Minute"] < 60
    return job


def loaded(target):
    domain, _, label = target.rpartition("/")
    require_domain(domain)
    path = STATE / f"{label}.json"
    return json.loads(path.read_text()) if path.exists() else None


def require_domain(domain):
    if domain != DOMAIN or (STATE / "logged-out").exists():
        fail(125, "Domain does not support specified action")


def start(job):
    """Unless it runs already: a bare environment and a process group of its own, which is killed when it exits."""
    running = open(STATE / f"{job['Label']}.pid", "a")
    try:
        fcntl.flock(running, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return
    env = {"HOME": (STATE / "home").read_text(), "PATH": "/usr/bin:/bin:/usr/sbin:/sbin"}
    started, tell = os.pipe()
    if os.fork() == 0:
        os.setsid()
        for fd in range(3):
            os.dup2(os.open(os.devnull, os.O_RDWR), fd)
        child = subprocess.Popen(job["ProgramArguments"], env=env, cwd="/", start_new_session=True)
        print(child.pid, file=running, flush=True)
        os.close(tell)
        child.wait()
        send(os.killpg, child.pid, signal.SIGKILL)
        running.truncate(0)
        os._exit(0)
    os.close(tell)
    os.read(started, 1)
    running.close()


def pid_of(label):
    path = STATE / f"{label}.pid"
    return int(path.exists() and path.read_text() or 0)


def send(kill, pid, number):
    try:
        if pid:
            kill(pid, number)
    except ProcessLookupError:
        pass


def main(verb, *args):
    if verb == "bootstrap" and len(args) == 2:
        require_domain(args[0])
        try:
            job = read_plist(args[1])
            assert not (STATE / "switched-off").exists() and not loaded(f"{DOMAIN}/{job['Label']}")
        except Exception:
            fail(5, "Bootstrap failed: 5: Input/output error")
        (STATE / f"{job['Label']}.new").write_text(json.dumps(job))
        (STATE / f"{job['Label']}.new").rename(STATE / f"{job['Label']}.json")
        if job.get("RunAtLoad"):
            start(job)
    elif verb == "bootout" and len(args) == 1:
        label = (loaded(args[0]) or fail(3, "Boot-out failed: 3: No such process"))["Label"]
        (STATE / f"{label}.json").unlink(missing_ok=True)
        # As the real one may, this returns before the job has gone.
        send(os.kill, pid_of(label), signal.SIGTERM)
    elif verb == "print" and len(args) == 1 and args[0].count("/") == 1:
        require_domain(args[0])
    elif verb in ("print", "kickstart") and len(args) == 1:
        job = loaded(args[0]) or fail(113, "Could not find service in domain for port")
        if verb == "kickstart":
            start(job)
    elif verb == "_check":
        print(json.dumps(read_plist(args[0])))
    elif verb == "_minute":
        for path in STATE.glob("*.json"):
            job = json.loads(path.read_text())
            if {"Minute": int(args[0])} in job.get("StartCalendarInterval", []):
                start(job)
    elif verb == "_power-cut":
        for path in STATE.glob("*.json"):
            path.unlink(missing_ok=True)
        for path in STATE.glob("*.pid"):
            while pid_of(path.stem):
                send(os.killpg, pid_of(path.stem), signal.SIGKILL)
                time.sleep(0.02)
    else:
        fail(64, f"Unrecognized subcommand or arguments: {verb} {args}")


main(*sys.argv[2:])
