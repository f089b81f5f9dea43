"""The names that any programmer knows, so that a manual need not have them."""

from __future__ import annotations

# Where an assignment defines a variable. Elsewhere it sets a key.
PROGRAM_TAGS = frozenset(
    "python py python3 js javascript jsx ts typescript tsx java go rust c cpp c++ csharp cs c# "
    "ruby rb php kotlin swift scala lua r".split()
)
SHELL_TAGS = frozenset("sh bash zsh shell console terminal powershell ps1 cmd bat".split())
HTTP_METHODS = frozenset("GET POST PUT PATCH DELETE HEAD OPTIONS".split())
# Words that stand before the command itself.
LAUNCHERS = frozenset("sudo npx uvx time env export set then do exec".split())
INSTALLERS = frozenset("pip pip3 pipx uv npm yarn pnpm apt apt-get brew cargo gem conda".split())
TOOLS = INSTALLERS | frozenset(
    """cd ls cat cp mv rm mkdir touch echo printf grep sed awk find head tail less sort wc xargs tee
    chmod chown ln tar unzip curl wget ssh scp jq source sleep kill ps which git docker make python
    python3 node bash sh nano vim systemctl if for while fi done else""".split()
)
KEYWORDS = frozenset(
    """and as assert async await break case catch class const continue def default del do elif else
    except export false finally fn for from func function if import in is lambda let new nil none
    not null of or pass raise return self switch this throw true try typeof undefined var void while
    with yield
    select insert into update delete create alter drop table index view values set where group order
    by having limit offset join left right inner outer on distinct between like asc desc when then
    end union all exists to begin commit count sum avg min max coalesce cast now date interval
    current_date current_timestamp
    print len range open str int float bool list dict tuple type isinstance enumerate zip sorted map
    filter any round input super main exception error valueerror keyerror typeerror require fetch
    settimeout string number promise println printf
    append extend push pop get items keys split strip format replace lower upper read write close
    length foreach json text tostring status_code
    http https content-type accept authorization host""".split()
)
# Any program has these flags, and any machine these files.
COMMON = frozenset("--help --version ~/.bashrc ~/.zshrc ~/.profile .env /dev/null Node.js".split())
# All that is reached through these is standard: `os.environ`, `console.log`.
LIBRARIES = frozenset(
    """os sys json time datetime re math pathlib logging asyncio typing requests console process
    object array promise date document window fs fmt system module""".split()
)
