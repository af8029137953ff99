"""An example of each command, for its help. One that is not listed takes no arguments."""

from tauwatch.protocol.commands.base import Command

_EXAMPLES = """
session list --dir .
session kill main
session stats --format json
agent spawn api --provider claude --worktree --prompt "Add rate limiting"
agent show api
agent explain api
agent watch api --follow
agent wait api --until ready --timeout 10m
agent read api --scrollback
agent input api y
agent interrupt api
agent pause api
agent resume --all
agent clear api
agent mode api auto
agent rename api login
agent move docs --before api
agent set api budget=5
agent delete api --force
agent trace api --format otlp-json
agent timeline api
agent export chat api
agent suspend api
agent auto api
status working "rate limiting" --agent api
send api "Now cover it with tests" --wait answered
message list --agent api
message show m.3f9a1c22b0
message cancel m.3f9a1c22b0
message edit m.3f9a1c22b0 "Cover only /login"
message move m.3f9a1c22b0 --before m.81d07e4a55
message retry m.3f9a1c22b0
ask review "Is the change safe to merge?" --timeout 10m
reply r.5b2e90c7d1 "Yes, the tests pass"
request list --agent review
request show r.5b2e90c7d1
request cancel r.5b2e90c7d1
graph add lead api
graph remove lead api
graph rows lead
team create web api docs
team add web review
team remove web docs
team split web backend api
team delete web
team link api review
team unlink api review
watchlist create today api docs
watchlist add today review
watchlist remove today docs
watchlist move today review --before api
watchlist set today --columns state,queue,branch
watchlist delete today
watchlist use today
notify update "40 of 90 files done" --title Migration
notify approval Done --title Ship --action deploy --risk outage --choice yes --choice no --expires-in 1h
notify result i.c41d7e09a2 --wait
inbox list --unread
inbox resolve i.c41d7e09a2 allow
inbox read i.c41d7e09a2
inbox unread i.c41d7e09a2
inbox dismiss i.c41d7e09a2
worktree enable api --name login
worktree join review ../shop.wt/login
worktree disable api
worktree delete ../shop.wt/login
worktree land api --by squash --clean-up
worktree clean-up api
git status --agent api
git diff --base --agent api
git log --limit 5
git show HEAD~1 README.md
git stage src/login.py
git unstage src/login.py
git discard src/login.py
git ignore build/
git commit "Limit logins" --all
git branch create login --switch
git branch switch main
git stash push "half done" --untracked
git stash show 0
git stash apply 0
git stash drop 0
git pull --rebase
git push --agent api
git init shop
git clone git@example.com:shop.git
review add api src/login.py 42 "Say when to retry"
review list api
review remove c.77a0d3e1f4
review send api
file list src --agent api
file find login --agent api
file open README.md
file read README.md
file save README.md --file new.md --revision 1
file save-as README.md notes.md --file new.md
file delete notes.md --agent api
file draft keep mine README.md --file new.md --revision 1
file draft restore mine --merge
file draft discard mine
file edit README.md
library list prompts --starred
library read prompts/review
library save prompts/review --file review.md
library rename prompts/review prompts/daily/review
library delete prompts/review
library tag prompts/review daily strict
library star prompts/review
library orphans --remove
skill deploy pdf class:coder
skill withdraw pdf class:coder
skill deployments --target api
class show reviewer
class create dba --provider codex --instructions "Check migrations for locks"
class edit dba --description "Reviews migrations"
class delete dba
class reset reviewer
run start summarizer --agent api --wait
run list --latest 10
run show run.9e14b6a03c
run events run.9e14b6a03c --follow
run files run.9e14b6a03c
run read run.9e14b6a03c persist/summary.md
run diff run.9e14b6a03c
run cancel run.9e14b6a03c
run rollback run.9e14b6a03c
run delete run.9e14b6a03c
run commit output/report.md
events --follow
automation new nightly --from nightly-tests
automation validate ship.toml
automation run implement-review-approve --input task="Fix the login test"
automation runs --latest 10
automation show auto.6d28f1b7e0 --wait
automation approve auto.6d28f1b7e0
automation resume auto.6d28f1b7e0
automation cancel auto.6d28f1b7e0
schedule create night nightly-tests --cron '0 3 * * *' --zone Europe/Paris
schedule update night --every 12h
schedule pause night
schedule resume night
schedule remove night
schedule run-now night
search "rate limit" --since 7d
journal backup before-upgrade.sqlite3
journal prune --before 90d
host add me@devbox --name dev
host remove dev
remote pair phone --key phone.pub --role inbox
remote revoke phone
config show --changed
config get keys.prefix
config set keys.bindings.inbox I
config unset look.theme
completion fish > ~/.config/fish/completions/tauwatch.fish
focus-pane left
resize-pane left
"""


def example(command: type[Command]) -> str:
    from tauwatch.protocol.commands import TABLE

    words = command.words()
    longer = tuple(f"{each} " for each in TABLE if each.startswith(f"{words} "))
    own = (
        line
        for line in _EXAMPLES.splitlines()
        if line.startswith(f"{words} ") and not line.startswith(longer)
    )
    return next(own, words)
