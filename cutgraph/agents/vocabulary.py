"""The English and Chinese words that the local reading of an instruction knows, as regular expressions."""

import re

from cutgraph.brief import Pace


def _any_of(english: str, chinese: str = "") -> re.Pattern[str]:
    """English on word boundaries; Chinese has none, and may drag a particle along."""
    in_chinese = f"|(?:{chinese})(?:一点|一些|感)?(?:的|地)?" if chinese else ""
    return re.compile(rf"(?<![a-z])(?:{english})(?![a-z]){in_chinese}", re.IGNORECASE)


_CUTTING = r"(?:[- ](?:paced?|pacing|cut(?:s|ting)?|edit(?:s|ing)?|tempo|rhythm))"
# "Fast cars" is a subject, so the plainest words count as pace only before an editing word or on their own.
_AS_PACE = rf"(?:{_CUTTING}|(?=\s*(?:[,:;.!]|$|and\b|montage|video|reel|film|highlight|tour|look|walk through)))"

PACES: dict[Pace, re.Pattern[str]] = {
    "frantic": _any_of(
        rf"(?:frantic|frenetic|hectic|breakneck|rapid[- ]fire|hyper|chaotic|(?:very|super) (?:fast|quick)){_CUTTING}?",
        "疯狂|狂热|极快|超快|飞快",
    ),
    "fast": _any_of(
        rf"(?:fast(?:er)?|quick(?:er)?|rapid){_AS_PACE}|snappy|punchy|brisk|high[- ]energy|energetic",
        "快节奏|节奏快|快速剪辑|快切|快一点|更快|紧凑|高燃|动感",
    ),
    "slow": _any_of(
        rf"slow(?:er)?(?![- ]?mo(?:tion|ving)?\b){_CUTTING}?|leisurely|unhurried|lingering|meditative|long (?:takes|shots)",
        "慢节奏|节奏慢|缓慢|舒缓|慢一点|更慢|悠闲",
    ),
}

MOODS: list[tuple[re.Pattern[str], str, float]] = [
    # The words, what such pictures look like, and how intense their music is.
    (_any_of("nostalgi[ac]|wistful|sentimental|bittersweet", "怀旧|回忆|怀念"), "a tender, quiet moment in warm golden light", 0.25),
    (_any_of("calm(?:ing)?|peaceful|serene|tranquil|gentle|relax(?:ing|ed)|chill|soothing|quiet", "宁静|平静|安静|治愈|放松|温柔"), "a calm, peaceful scene in soft light", 0.15),
    (_any_of("dreamy|ethereal|magical|poetic", "梦幻|唯美|诗意"), "a dreamy, beautiful scene in hazy glowing light", 0.25),
    (_any_of("sad|melanchol(?:y|ic)|lonely|sombre|somber|emotional", "悲伤|伤感|忧郁|孤独|感人"), "a sad, lonely moment", 0.2),
    (_any_of("romantic|heart-?warming|cozy|cosy|wholesome", "浪漫|温馨|温暖"), "a warm, affectionate moment", 0.35),
    (_any_of("happy|joyful|cheerful|upbeat|fun|playful|feel-good|uplifting", "快乐|欢乐|开心|欢快|活泼"), "a happy, playful moment with smiles in bright light", 0.7),
    (_any_of("funny|silly|comedic|goofy|hilarious", "搞笑|滑稽|有趣"), "a funny face or a comic mishap", 0.65),
    (_any_of("epic|heroic|dramatic|majestic|triumphant", "史诗|壮观|震撼|大气|热血"), "an epic, dramatic scene", 0.85),
    (_any_of("intense|exciting|thrilling|action[- ]packed|adrenaline|hype", "激烈|刺激|紧张"), "intense action, in fast movement", 0.95),
    (_any_of("moody|ominous|scary|creepy|tense|mysterious|menacing|suspenseful", "黑暗|恐怖|神秘|悬疑"), "a dark, ominous scene", 0.5),
]  # fmt: skip

INTENSE_SUBJECTS = _any_of(
    r"revenge|fight\w*|battles?|chases?|action|rac(?:e|es|ing)|attack\w*", "复仇|报仇|战斗|打斗|追逐"
)
HOOK = _any_of(
    r"(?:(?:open|start|begin)\w* (?:on|with)|with|add|include) (?:an? |the |some )?(?:\w+ )?"
    r"(?:hook|quote|dialogue|spoken (?:lines?|words)|lines? of dialogue|line|voice-?over)|(?:spoken|dialogue) hook",
    "(?:以|用)?(?:一句|一段)?(?:台词|对白)(?:作为)?(?:开场|开头|开始)|开(?:场|头)(?:用|加)?(?:一句|一段)?(?:台词|对白)",
)
SLOW_MOTION = _any_of(r"(?:in |with )?(?:slow[- ]?motion|slow?[- ]?mo)", "慢动作|慢镜头")
CHRONOLOGICAL = _any_of(
    r"(?:in )?chronological(?:ly| order)?|in (?:time )?order|from (?:start|beginning) to (?:finish|end)",
    "按照?时间顺序|按顺序",
)
GRAPHICS = _any_of(
    r"titles?|title cards?|credits|logos?|text|captions?|slides?|screenshots?", "字幕|标题|片头|片尾|文字"
)
SOUND = _any_of(
    r"hook|dialogue|talking|speech|sound|audio|repeats?|black (?:frames|screens?)", "台词|对白|声音|重复|黑屏"
)
FLAWS = _any_of(r"shaky|blurry|blurred|out of focus|hand-?held", "晃动|模糊|手持")

EXCLUSION = re.compile(
    r"(?:\b(?:but|and|with)\s+)?\b(?:no(?![- ]one)|without|avoid(?:ing)?|exclud(?:e|ing)|except(?: for)?|skip|leave out"
    r"|not(?= the\b| any\b)|nothing with|(?:do not|don['’]?t|never) (?:show|use|include|want))\s+"
    r"(?:any |shots? (?:of|with) )*(?P<english>.+?)"
    r"(?: in (?:it|them|(?:the )?(?:shot|frame|picture)))?(?=\s*(?:[,;.!:]|$|\b(?:then|but|just|only|please|and (?:no|end|finish|make|keep))\b))"
    r"|但?是?(?:不要|不能有|不含|不包含|别放|别有|避免|排除|去掉|没有)(?:出现|有|任何)*(?P<chinese>[^，。；、,;！的]+)(?:的(?:镜头|画面)?)?"
    r"|\b(?P<nobody>nobody|no[- ]one)\b(?: in (?:it|shot|frame))?|无人(?!机)的?",
    re.IGNORECASE,
)
OPENING = _any_of(r"(?:open|start|begin)(?:s|ing|ning)? (?:on|with|in|at)", "开头是?|开场是?|^以(?=.+开[头场始])|开始$")
CLOSING = _any_of(
    r"(?:end|finish|close|clos)(?:s|es|ing)? (?:on|with|in|at)|finally|lastly|at the end",
    "最后(?:是|以)?|结尾是?|收尾|结束",
)
NEXT = _any_of(
    r"first(?:ly)?|then|next(?! to)|after that|afterwards|followed by",
    "首先|(?<![优祖])先(?!生)是?|然后是?|接着是?|之后|其次|再到|再是",
)

FILLER = _any_of(
    r"please|(?:can|could) you|i(?:'d| would)? (?:want|like|need)(?: to see)?|(?:make|create|cut|give|show|edit)(?: me| it| us)?(?= |$)(?! up)"
    r"|keep it|a bit of|something|anything|everything|just|only|really|very|cinematic|\d+[- ]?(?:s|sec|seconds?)"
    r"|(?:the )?(?:best|greatest|top|nicest) (?:of|bits|moments|shots|parts|scenes)(?: (?:of|from))?"
    r"|(?:montage|highlight reel|highlights?|reel|compilation|supercut|recap|mix|footage|clips|moments|scenes|vibes?|mood|feel(?:ing)?)"
    r"(?: (?:of|from|about|with|showing))?|(?:video|edit|film|trailer|story|tribute) (?:of|from|about|to|for)|(?:music )?video"
    r"|(?:cut |synced |set )?(?:to|on) the (?:beat|music|song)",
    "请|帮我|给我|我想要?|(?:做|剪|制作|剪辑|生成)(?:成|出)?一?[个段支条]|一[个段些]|混剪|蒙太奇|集锦|视频|短片|精彩(?:瞬间|片段|时刻)?|片段|镜头|画面|卡点|风格|感觉|氛围|只要",
)
LOOSE_ENDS = re.compile(
    r"^(?:[\s,，、:：-]|(?:an?|the|my|our|this|these|all|some)\s*$|(?:an? )?(?:and|but|of|with|from|that is|it|is)\b|an?(?=\s*[,:]|\s\s)|[的和以])+"
    r"|(?:[\s,，、:：-]|\b(?:and|but|of|with|from|an?|the|in|it|for)|[的和])+$",
    re.IGNORECASE,
)
OCCASIONS = _any_of(
    r"(?:(?:my|our|the|this|these|all|an?|whole|summer|family|last|entire) )*"
    r"(?:trip|holiday|vacation|weekend|day|week|year|camera roll|film|movie|trailer|files?|videos|photos|memories)",
    "(?:我们?的?|这次|整个)?(?:旅行|假期|周末|一天|电影|素材)",
)

_BEINGS = (
    "man|woman|boy|girl|child|kid|baby|toddler|lady|guy|son|daughter|wife|husband|mother|father|mum|mom|dad|grandma|grandpa"
    "|brother|sister|bride|groom|hero|heroine|villain|warrior|dancer|singer|player|presenter|chef|skater|surfer|skier|cyclist"
    "|rider|runner|climber|robot|monster|dragon|dog|puppy|cat|kitten|rabbit|bunny|horse|bird|bear|fox|squirrel|chinchilla"
    "|lion|tiger|monkey|panda|elephant"
)
_CHINESE_BEINGS = (
    "男人|女人|男孩|女孩|少女|孩子|宝宝|儿子|女儿|妈妈|爸爸|新娘|新郎|英雄|机器人|兔子?|小狗|狗|猫|熊猫|松鼠|龙"
)
PROTAGONISTS = [
    re.compile(r"\b(?:starring|featuring|follow(?:ing)?|focus(?:ing)? on|tribute to)\s+(?P<who>[A-Z]\w+(?: [A-Z]\w+)?)"),
    re.compile(
        rf"^(?:follow(?:ing)? |focus on )?(?P<who>(?:the|my|our|this) (?:(?!and\b|of\b|with\b)[\w-]+ ){{0,3}}(?:{_BEINGS})"
        r"(?: (?:in|with) (?:an? |the )?(?:[\w-]+ )?(?:shirt|dress|jacket|hat|coat|hair|glasses|beard))?)\b(?!,| and (?:the|an?|my|his|her)\b)",
        re.IGNORECASE,
    ),
    re.compile(r"^(?P<who>[A-Z][a-z]+)(?:['’]s\b| (?:fights|takes|meets|finds|searches|runs|saves|gets|goes|becomes|dances)\b)"),
    re.compile(rf"^(?P<who>[^和与、，\s]{{0,3}}?(?:{_CHINESE_BEINGS}))(?![们和与、子])"),
]  # fmt: skip
