"""The English and Chinese wording of requests that the manager knows without a chat model."""

# ruff: noqa: E501  (a list of words reads best on one line)

import re

from cutgraph.graph.conversation.named_files import MARK


def _either(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9])(?:{english})(?![a-z0-9])|{chinese}", re.IGNORECASE)


def _alone(english: str, chinese: str) -> re.Pattern[str]:
    """For messages that say nothing else. They are short, which also keeps the matching quick."""
    polite = r"please|ok(?:ay)?|no|oh|hmm|can you|could you|just|it|that|this|请|帮我|你|吧|一下|吗|了|啊|呀"
    padding = rf"(?:[\W_]|{polite})*"
    return re.compile(rf"(?=(?s:.){{0,120}}\Z){padding}(?:{english}|{chinese}){padding}", re.IGNORECASE)


ENGLISH_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
NUMBER = re.compile(
    rf"\d{{1,4}}(?:\.\d+)?|(?:{'|'.join(ENGLISH_NUMBERS + ORDINALS)}|last|final|opening)\b|最后一?|[一二两三四五六七八九十]{{1,3}}",
    re.IGNORECASE,
)
_N = f"(?:{NUMBER.pattern})"
_LEAD = r"(?:(?:make|keep|cut|trim|turn|change) (?:it|this|that) )?(?:(?:in|into|to|at|as|for|about|around|down) ){0,3}"
_CHINESE_LEAD = "(?:改成|改为|换成|变成|做成|剪成|剪到|时长|大约|要)?"

UNDO = _alone(
    r"(?:undo|revert|go back|roll back)(?: (?:to )?(?:the |my )?(?:last|previous|earlier)(?: \w+)?)?",
    "(?:撤销|撤回|还原|恢复|回到|退回)(?:到?(?:上一?|刚才的?|之前的?)[个步版次]?(?:版本|修改)?)?",
)
AGAIN = _either(
    r"again|retry|resume|continue|keep waiting|once more|(?:re-?)?download|redo|another (?:take|version|one|try)"
    r"|a different (?:take|version|cut)",
    "重试|再试一?[次下]?|再来一?[次版个遍]?|重新(?:下载|剪辑?)?|继续|下载|换一[版个]|再剪一?[次版遍]?",
)
ONLY_AGAIN = _alone(
    rf"(?:(?:try|do|cut|give me|generate|the|it|clip|video|生成|视频|\W)*(?:{AGAIN.pattern}))+(?:the|clip|video|\W)*",
    r"regenerate|(?:重新|再)(?:生成|下载)(?:一?[次遍个])?(?:视频)?",
)
SMALL_TALK = _alone(
    r"(?:(?:hi|hello|hey|there|help|thanks?|you|a lot|so much|very much|great|perfect|nice|cool|good|awesome|yes|bye"
    r"|looks|is|i|love|like|it|that|s|well done|wow|ok|okay)\b\W*)+",
    r"(?:(?:你好|您好|谢谢|多谢|好的|很好|不错|太棒了|完美|帮助|再见|可以)\W*)+",
)
QUESTION = re.compile(
    r"^\W*(?:what|which|why|how(?! about)|who|where|when|is|are|does|do you|did)\b(?! about)|什么|怎么|为什么|多少|哪",
    re.IGNORECASE,
)

GENERATE = _either(
    r"(?:re-?)?generate|animate|(?:text|image)[- ]to[- ]video|bring .{1,40} to life",
    "生成|动起来|[文图]生视频",
)
NOT_GENERATE = _either(
    r"(?:don['’]?t|do not|never|no need to|not|without|stop|no)(?: \w+){0,3} (?:re-?)?(?:generat|animat)\w*(?: [\w ]*)?",
    "(?:不要|不用|不必|无需|别|不许|不想|不能|不需要).{0,6}(?:生成|动起来)[^，。,]*",
)
NEW_CLIP = _either(
    r"generate(?: \S+){0,6} (?:clips?|videos?|shots?|animation|footage|scene)|animate|to[- ]video|to life",
    "生成.{0,60}(?:视频|片段|镜头|动画|短片)|动起来|[文图]生视频",
)
MONTAGE = _either(
    r"montage|highlights?|supercut|storyboard|missing|lacks?|gaps?|(?:my|the|this|these|that) (?:footage|clips|videos|song)",
    "混剪|剪辑|卡点|蒙太奇|集锦|缺|素材|这首歌",
)
CLIP_COUNT = _either(
    rf"(?:and |you (?:may|can) )?generat(?:e|ing) (?:up to |at most )?(?P<english>{_N}) (?:new |more )?(?:clips?|shots?)"
    r"(?: (?:for|of) (?:what|any|the missing)[\w' ]*| to fill[\w ]*| of)?",
    rf"(?:最多)?生成(?:最多)?(?P<chinese>{_N})[个段条](?:新的?)?(?:片段|镜头)(?:来?补[^，。,]*)?",
)

_SHOT = r"(?:shots?|clips?|scenes?)"
_SHOT_NUMBER = rf"{_N}(?! ?(?:s|sec|seconds?|:\d+|p)\b)"
SHOTS = _either(
    rf"{_SHOT} (?:number |no\.? ?|#)?{_SHOT_NUMBER}(?:(?:, ?| and | & )+(?:shot )?{_SHOT_NUMBER})*"
    rf"|(?:\d+(?:st|nd|rd|th)|(?<!\d[- ])(?:{'|'.join(ORDINALS)})|last|final|opening) shot",
    rf"第{_N}(?:[个和、,，与]+第?{_N})*个?(?:镜头|片段|画面)|镜头 ?{_N}(?:[和、与]{_N})*|最后一?个镜头",
)
KEEP = _either(
    r"keep|leave|(?<!n't )(?<!n’t )(?<!not )(?:like|love)|is (?:good|great|nice|perfect)", "保留|不错|很好|(?<!不)喜欢"
)
USE_FOR = re.compile(
    r"\b(?:use|put|show|try) (?P<wanted>[^.;!?]{1,200}) (?:for|in|as|instead of) (?:the )?$", re.IGNORECASE
)
SWAP_FOR = re.compile(
    r"^\W*(?:out )?(?:(?:for|with|to|by|into|should (?:be|show)|(?=an? ))\b|(?:替?[换改][成为]))\s*(?P<wanted>[^.;!?。；！？，]+)",
    re.IGNORECASE,
)
NOTHING_IN_PARTICULAR = _alone(r"something (?:else|different|better)|another(?: one| shot)?", "别的|其他的?|另一个")
THE_NEW_CLIP = _alone(
    r"(?:the )?(?:new |generated )+(?:clip|video)|(?:this|that) clip", "(?:刚才?|新|生成|的|这个)+(?:片段|视频)"
)
JOINING = re.compile(r"(?:[\s,，]|\b(?:and|then|also|please|swap|replace|change|instead)\b|把|再|并且?|然后)+$", re.I)

DURATION = _either(
    rf"{_LEAD}(?<![.:])(?<!the )(?P<english>{_N}|an?(?= minute)|half a)[- ]?(?:(?<!\d0)s|(?<=\b[1-6]0)s|secs?|seconds?|(?P<minutes>min(?:ute)?s?))(?: long)?(?: of)?",
    rf"{_CHINESE_LEAD}(?P<chinese>{_N}|半) ?(?:秒钟?|(?P<chinese_minutes>分钟))(?:左右)?的?",
)
WHOLE_SONG = _either(
    rf"{_LEAD}(?:use )?(?:the )?(?:whole|full|entire) (?:song|track|length)", "用?整首歌?|完整的?歌曲?"
)
CHANGES_OF_LENGTH = {
    "longer": _either(
        rf"{_LEAD}(?:a (?:bit|little) |much )?longer(?! (?:shots|takes|cuts))", "再?长一?[点些]|更长|加长"
    ),
    "shorter": _either(
        rf"{_LEAD}(?:a (?:bit|little) |much )?shorter(?! (?:shots|takes|cuts))", "再?短一?[点些]|更短|缩短"
    ),
}
_DEGREE = r"(?:(?:a (?:bit|little|lot)|much|even|slightly) )?"
CHANGES_OF_PACE = {
    "slower": _either(
        rf"{_LEAD}{_DEGREE}(?:slower(?: (?:cuts|cutting|pace|pacing))?|slow (?:it )?down|(?:it['’]?s |it is )?too fast"
        r"|fewer cuts|longer (?:shots|takes|cuts))",
        "(?:节奏|剪得?)?(?:再?慢一?[点些]儿?|更慢一?[点些]?|放慢一?[点些]?|太快了?)",
    ),
    "faster": _either(
        rf"{_LEAD}{_DEGREE}(?:(?:faster|quicker)(?: (?:cuts|cutting|pace|pacing))?|speed (?:it )?up"
        r"|(?:it['’]?s |it is )?too slow|more cuts|shorter (?:shots|takes|cuts))",
        "(?:节奏|剪得?)?(?:再?快一?[点些]儿?|更快一?[点些]?|加快一?[点些]?|太慢了?)",
    ),
}


def _shape(word: str) -> str:
    """ "The town square" and "a portrait of her" are subjects, so these words need company to mean a shape."""
    return (
        rf"(?:(?:make (?:it|this) |in |to |(?<=, )|^){word}(?=\W*$|[,.]| please| and| again)"
        rf"|{word} (?:format|mode|version|crop|orientation)|{word}(?= (?:video|montage|clip)\b(?<!landscape video)))"
    )


SHAPES = {
    "9:16": _either(
        rf"{_LEAD}(?:vertical(?:ly)?(?: (?:format|version))?|{_shape('portrait')}|for (?:tiktok|reels|shorts))",
        f"{_CHINESE_LEAD}竖[屏版]的?",
    ),
    "1:1": _either(_shape("square"), f"{_CHINESE_LEAD}(?:正方形|方形|方屏)的?"),
    "16:9": _either(rf"{_LEAD}(?:horizontal|widescreen)|{_shape('landscape')}", f"{_CHINESE_LEAD}横[屏版]的?"),
}
_RATIOS = "(?:16[:：]9|9[:：]16|1[:：]1|4[:：][35]|3[:：][24]|2[:：]3|21[:：]9)"
RATIO = re.compile(rf"{_LEAD}{_CHINESE_LEAD}(?<![\d:])(?P<value>{_RATIOS})(?![\d:])", re.IGNORECASE)
RESOLUTION = re.compile(rf"{_LEAD}{_CHINESE_LEAD}(?<![a-z\d])(?P<value>\d{{3,4}}p|4k)(?![a-z\d])", re.IGNORECASE)
SEED = re.compile(r"(?:\bseed|种子)\W{0,3}(?P<value>\d{1,10})", re.IGNORECASE)

THIS_PHOTO = _either(
    r"(?:(?:about|of|starring|featuring|follow) )?(?:this (?:person|man|woman|boy|girl|child|dog|cat|character)"
    r"|the \w+ (?:in|from) (?:this|the) (?:photo|picture|image))",
    "这个人|(?:照片|图片?)[里中]的.",
)
_MATERIAL = r"(?:footage|clips?|videos?|files?|folder|photos?|pictures?|song|music|track|soundtrack|audio)"
_CHINESE_MATERIAL = "(?:素材|视频|文件夹?|照片|图片|歌曲?|音乐|配乐)"
ABOUT_THE_FILES = re.compile(
    r"(?:\b(?:here(?:['’]s| is| are)|this is|these are|i(?:['’]ve| have)? attached|use|using|take|with|from|out of|to|and"
    r"|on|in|of|for|over|set|cut|edit|add|try|also|plus)\s+)*"
    rf"(?:(?:\b(?:(?:the|my|our|this|these|a) )?{_MATERIAL}(?: (?:is|are))?(?: (?:in|at))?[:=\s]*)?{MARK}"
    rf"|\b(?:my|our|this|these|those|that|the)(?: attached| new| other)? {_MATERIAL}(?: and {_MATERIAL})?\b(?! (?:of|from|about|with) [^{MARK}])"
    r"|\b(?:these|this|them)(?=\W*$|[,:.]| (?:to|into|with)\b))"
    rf"(?: (?:as|for) (?:the )?{_MATERIAL})?(?: (?:attached|instead|too|as well))?(?: into\b)?"
    rf"|[请把用和与配上加换成]*(?:{_CHINESE_MATERIAL}?[是在用：:]*\s*{MARK}\s*(?:[里中]的)?(?:作?为?{_CHINESE_MATERIAL})?"
    rf"|(?:这是(?:我的)?|这[些个段首张]|我的){_CHINESE_MATERIAL}(?:和{_CHINESE_MATERIAL})?)",
    re.IGNORECASE,
)
EMPTY_WORDS = _alone(
    r"(?:(?:and|also|now|then|but|make|do|go|ahead|cut|edit|use|try|here|you|are|is|a|an|the|one|for|me|new|version"
    r"|add|put|into|back|duration|aspect|ratio|resolution|what|can|could|would|should|d|s|let|like|have|get|give|be|of|in|to|so|just|maybe|actually|bit|little|cuts|pace|whole|thing|all|same|again|format|size|length|nice|great|good|looks"
    rf"|instead|it|that|this|please|thanks|montage|with|want|i|together|them|{_MATERIAL})\b\W*)*",
    r"(?:[请帮我你它把用和再也剪辑做成出一个段支条下的吧能要想改点些]|可以|整体|稍微|不错|混剪|视频|然后|并且?|\W)*",
)
ADDING = _either(r"also|add|include|more|plus|too", "再?加上?|加入|多一?[点些]|更多|还要")
ADDING_LEAD = re.compile(
    r"^\W*(?:(?:and|also|add|include|show|more|of|some)\b\s*|再?加[上入]?|多一?[点些]|更多|还要)+", re.I
)
INSTEAD = _either(r"instead|now|(?:make it|what|how) about", "改成|换成|改为")
PREAMBLE = _either(
    r"(?:(?:to|make|create|cut|me|an?) +){1,5}montage (?:of|about)|(?:to|on) the beat",
    r"[做剪]成?一个 *(?:混剪|视频)|主题是",
)
NO_ORDER = _either(
    r"storyboard|not (?:quite |really )?(?:right|good|it)|(?:like|hate) (?:it|this)(?=\W*$)", "分镜|不太?对|不满意"
)
