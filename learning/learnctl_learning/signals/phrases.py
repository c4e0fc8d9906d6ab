"""How people correct an agent, and how an agent owns up, in English, Japanese and Chinese.

English patterns are matched at the start of a word, in text that is lower case, has no
apostrophes, and has a space on each side of every word and mark. Every sentence starts after
`. ` or `? `, and the message after `^ . `. Japanese and Chinese patterns are matched anywhere in
the lower-case NFKC text, which starts with a line break and ends with `。`.
"""

import re
from functools import cache
from typing import NamedTuple


class Cue(NamedTuple):
    name: str
    weight: float
    english: str
    japanese: str
    chinese: str


_NOT = "(?:not|dont|doesnt|didnt|isnt|arent|wasnt|werent|wont|cant|cannot|couldnt|hasnt|havent)"
_START = "[.?] (?:(?:ok|okay|oh|ah|uh|um|so|and|also|well|yes|yeah|sorry|please) (?:, )?)?"

_CUES = (
    Cue(
        "refuses",
        1.0,
        r"\^ \. (?:(?:oh|ah|uh|um|hm+|sorry|actually) (?:, )?)?(?:no+ (?!problem|worries|rush"
        r"|(?:, )?(?:thats all|thanks))|nope |nah |not (?!bad|sure|urgent)"
        r"|wait (?!for|until|till|\d)|hold on |hang on |stop [.,]|ugh+ |argh+ )",
        r"\n(?:いや(?![〜~ー])|いえ|いいえ|ううん|ちが|(?:ちょっと)?(?:待|ま)って|ストップ|だめ|ダメ)",
        r"\n(?:不[,。 是对對行要用](?![なで])|等等|等一下|等下|停[,。 下]|[错錯]了)",
    ),
    Cue(
        "says it is wrong",
        1.0,
        r"(?:thats|its|is|are|(?<! i )was|youre|looks?|seems?|feels?) (?:\w+ )?(?:wrong|incorrect"
        r"|off [.,]|backwards|inaccurate|misleading|nonsense|false [.,])|(?<! i was )wrong (?!with)"
        r"|(?:not|isnt|wasnt) (?:\w+ )?(?:what|how) (?:i|we) "
        r"|(?:not|isnt|arent) (?:quite |the |look |seem )?(?:right|correct|true|accurate|it [.,])"
        r"|doesnt (?:look|seem|sound|feel) |makes? no sense|(?:not|doesnt) make (?:\w+ )?sense"
        r"|i disagree|i (?:dont|do not) (?:\w+ )?(?:like|love|agree|think|believe|buy)"
        r"|other way a?round |made (?:that|it|this) up |hallucinat|defeats the |dont add up ",
        r"違い(?:ます|ません)|違う|違って|ちがう|間違(?:い[でだがをに]|え)|まちが|誤[りっ解]"
        r"|勘違い|正しくな|正しくありま|そうじゃな|そうではな|おかし[いく]"
        r"|変(?:です|だ|じゃ|になっ|。)|(?:こと|それ|そっち|そこ|これ)(?:じゃ|では)な"
        r"|[\n。は]逆(?:です|だ|。)|嘘|意味が?(?:ない|ありません)",
        r"不[对對]|不正[确確]|不是[这這那我]|[搞弄写寫改看说說解放用][错錯]|[错錯]了|[错錯]的"
        r"|有[误誤]|[误誤][会會解]|不合理|不太[对對好行]|不[准準][确確]|不符合|反了"
        r"|瞎[编編写寫改说說猜]",
    ),
    Cue(
        "says it again",
        1.0,
        r"i (?:already |just |only |never |didnt |did not )?"
        r"(?:said|told|asked|meant|mean [^?]|wanted) "
        r"|i (?:didnt|did not|never) (?:ask|say|mean|want|tell)|(?:as|like) i (?:said|mentioned)"
        r"|how many times|i was (?:asking|talking|referring|expecting)|i expected "
        r"|who (?:told|asked) you ",
        r"言った(?:の|よ|はず|通り|とおり)|言いました|伝えた|伝えました|頼んで(?:い)?な"
        r"|指示して(?:い)?な|何度も|という意味|って意味|つもりでした|勝手に|頼んだのは|さっきも"
        r"|余計な",
        r"我(?:是|不是|已[经經]|[刚剛]才?|之前)?[说說](?:的是|[过過]|了)|我是[说說指要]|我的意思"
        r"|我要的是|我指的|[没沒]有?(?:[让讓叫]|要)你|[谁誰][让讓叫]你|我只[让讓叫要]你"
        r"|多少[遍次]了|自作主[张張]",
    ),
    Cue(
        "blames",
        1.0,
        r"you (?:\w+ )?(?:forgot|missed|broke|ignored|skipped|misunderstood|misread|messed|removed"
        r"|deleted|dropped|left|overwrote|introduced|keep|didnt|did not|havent|have not|never"
        r"|shouldnt|should not|should have|cant|cannot|dont need|were supposed) "
        r"|(?:youre|you are) (?:not|still|missing|over\w+|making) "
        r"|why (?:the \w+ )?(?:did|didnt|do|dont|are|arent|would|have|havent|were) (?:you|u) "
        r"|what (?:the \w+ )?are you doing|wtf ",
        r"忘れて(?:い|ま|る|な)|[漏抜][れけ]て|[漏抜][れけ]が|消えて|消さない"
        r"|無視し(?:てい|てま|ない)",
        r"你(?:怎[么麼]|[为為]什[么麼]|[为為]啥|又|[没沒]|忘|漏|是不是|不[应應该該能要])|漏[了掉]"
        r"|忘了|怎[么麼]又|搞什[么麼]|你把[^,。]{1,12}了",
    ),
    Cue(
        "still fails",
        1.0,
        rf"still (?:\w+ )?(?:{_NOT}|no|fail\w*|broken|wrong|see\w*|get\w*|happen\w*|show\w*|same"
        r"|errors?|missing|there|crash\w*|hang\w*|says?|looks?|too|has|stuck|red) "
        r"|same (?:error|issue|problem|result|failure)|(?:fail\w*|broke\w*|error) again "
        rf"|{_NOT} (?:\w+ ){{0,2}}(?:work|working|help|fix|fixed) |no longer work"
        r"|stopped working|nothing (?:happen|change|show)|no (?:change|difference|effect|luck) "
        r"|\^ \. same (?:thing )?[.,]",
        r"まだ[^\n。]{0,30}(?:ない|ません|エラー|失敗|残っ|ままで|出[るまて])"
        r"|[直治](?:ってい?|り|ら)(?:ない|ません)|変わ(?:ってい?|り|ら)(?:ない|ません)|相変わらず"
        r"|同じエラー|動(?:かない|きません|いてい?(?:ない|ません))"
        r"|うまく[^\n。]{0,8}(?:ない|ません)|ままです|ままだ",
        r"(?:[还還]是|仍然?|依然|依[旧舊])[^\n。]{0,12}(?:不|[没沒错錯]|一[样樣]|失[败敗]|[问問][题題])"
        r"|[没沒]有?(?:用|效|生效|反[应應]|[变變]化|解[决決]|修好)|不起作用|不生效|不行"
        r"|又[报報出坏壞]|怎[么麼][还還]|[跟和]之前一[样樣]。",
    ),
    Cue(
        "takes it back",
        1.0,
        r"(?:revert|undo|roll back|rollback|scrap|scratch) (?:that|this|it|the|those|these|your) "
        r"|(?:put|change|bring|add|move|switch|set) (?:\w+ ){1,3}back "
        r"|go back to (?:the )?(?:old|prev|orig|what|how|using)"
        r"|start over |keep the (?:old|original|previous) ",
        r"元に戻|戻して|取り消して|やり直|やめて|やめましょう|やめよう",
        r"改回|[还還]原|撤[销銷回]|回[滚滾退]|恢[复復]原|重[来來做]",
    ),
    Cue(
        "doubts",
        1.0,
        r"are (?:you|we) (?:\w+ )?(?:sure|certain)|(?:do|did) (?:we|you|i) (?:really|even|actual)"
        r"|is (?:that|this|it) (?:really|even|actually|necessary|needed) |why not |why dont we "
        rf"|{_START}(?:but )?(?:shouldnt|wouldnt|isnt|arent|doesnt|didnt|wont|cant|couldnt) "
        r"(?:we|you|it|that|this|the|there|they|these) "
        r"|why (?:do|would|did|are|cant) we |i thought |(?:cant|couldnt) (?:we|you) just "
        r"|\^ \. (?:im )?not (?:so )?sure (?:if|about|that|this|we) ",
        r"本当に[^\n。]{0,30}(?:か|\?)"
        r"|(?:では|じゃ)(?:ない|ありません)(?:です|でしょう|の)?(?:か|\?)"
        r"|必要(?:は|が)?(?:あります|ある|です)(?:か|の|\?)|(?:いい|良い|よい)のでは|はずで|べきで"
        r"|っけ",
        r"你[确確]定|真的[^\n。]{0,20}[吗嗎?]|不是[^\n。]{0,30}[吗嗎]|[难難]道|有必要"
        r"|[为為]什[么麼][要不]|不[应應][该該]|我以[为為]",
    ),
    Cue(
        "forbids",
        0.7,
        rf"(?:{_START}|, |but |lets )(?:dont|do not|never|stop(?! the )|no need|avoid) "
        r"(?!forget|worry|know|mind)|leave (?:\w+ ){1,4}(?:alone|as (?:it )?is|untouched) "
        r"|(?:i|we) (?:dont|do not) (?:\w+ )?(?:want|need) |lets not |shouldnt |should not "
        r"|unnecessary |not (?:needed|necessary) |get rid of ",
        r"ないで(?:くだ|下|ほし|欲し|[。、!よね])|[いり要]りません|[い要]らない"
        r"|必要は?(?:ない|ありません)|禁止|[うくすつむる]な[。!]|[ゃは](?:ダメ|だめ|ng(?![a-z]))"
        r"|(?:なくて|だけで)(?:いい|良い|よい)",
        r"不要(?!な)|不用(?!的)|不需要"
        r"|(?<![分特区區类類级級识識性个個差])(?:别(?![的人名处])|別[再用改加動寫碰刪])|[没沒]必要"
        r"|多[余餘]|不想",
    ),
    Cue(
        "sets a rule",
        0.5,
        r"from now on |next time |going forward |in (?:the )?future [.,]|we (?:always|never|only) "
        r"|(?:we|theres|there is) already (?:have )?an? "
        rf"|{_START}(?:always (?!nice|good)|only (?:touch|change|edit|use) "
        r"|(?:answer |reply |respond |write )?in (?:english|japanese|chinese) )",
        r"今後は|次(?:から|回から)|これからは|日本語で(?:答|話|返|回答|お願|。)",
        r"[\n。,](?:以[后後]|下次|今[后後])|[\n。,][请請]?[用说說]中文",
    ),
    Cue(
        "knows better",
        0.5,
        r"(?:doesnt|does not|dont|do not) exist |(?:is|theres) no such "
        r"|(?:thats|is|are|was) (?:the old|deprecated|outdated|obsolete|removed in) "
        rf"|{_START}(?:you (?:just )?(?!mentioned|need|suggested|proposed)(?:\w+ed|rewrote|put) "
        r"|youre \w+ing )",
        r"存在し(?:ない|ません)|は(?:もう)?(?:古い|廃止|非推奨)",
        r"不存在|[废廢][弃棄]了|[过過][时時]了|是[旧舊]的",
    ),
    Cue(
        "wants another way",
        0.5,
        r"instead |rather |, not |id prefer|i (?:would )?prefer|supposed to |(?<! i )still "
        r"|almost there|(?:can|could) (?:we|you) just |not yet ",
        r"ではなく|じゃなく|でなく|代わりに|[方ほ]う?が(?:いい|良|よ[いさか])|やっぱり|やはり",
        r"而不是|而是|[应應][该該]|比[较較]好",
    ),
    Cue(
        "asks for a change",
        0.25,
        r"should (?:be|have|use|only|just) |just (?:use|keep|do) |simpler |shorter |cleaner "
        r"|(?:remove|drop|delete|rename|fix|change|simplify) (?:that|this|it|the|those|these) "
        r"|make (?:it|that|this|them) |again |a (?:bit|little) |i think ",
        r"直して|修正して|変更して|削除して|消して|もう少し|もっと|もう一度",
        r"改[成用为為]|[换換][成个個]|就好|就行|直接|去掉|拿掉|[删刪]掉|重新|我[觉覺]得",
    ),
    Cue(
        "negates",
        0.25,
        rf"(?:{_NOT}|no|none|nothing|never) ",
        r"ない|ません",
        r"[不没沒]",
    ),
    Cue(
        "finds fault",
        0.7,
        r"too (?!(?:please|and|if|then|so|but|for|in|to|when|i|we) )\w+ |overkill|ugly |hacky "
        r"|over ?(?:engineer|complicat)|weird |odd (?!or|and|num)|strange |confusing |awkward "
        r"|redundant |useless |pointless |worse |terrible |awful |messy |garbage (?!collect)",
        r"すぎ|過ぎ|[にづ][くら]い|微妙|違和感|不自然|冗長|イマイチ|いまいち|足りな|足りて|ずれ"
        r"|ズレ|崩れ",
        r"太[^\n。,好棒]{1,4}了|太[长長多大小慢复複]|奇怪|怪怪|[难難]看|[丑醜]|不好|不[够夠]"
        r"|有[点點]|[乱亂]了",
    ),
    Cue(
        "reports a failure",
        0.6,
        r"(?:is|are|its|now|tests?|ci|build|lint|it) (?:now )?(?:fail\w*|broke\w*|crash\w*|missing"
        r"|hang\w*|stuck|empty|gone|blank|cut off|red now) |(?:that|this) broke "
        r"|(?:got|get|getting|see|seeing) (?:\w+ ){0,2}errors? "
        r"|i (?:dont|do not|cant|cannot) (?:see|find|get|open|run) |regression "
        rf"|(?:it|this|that|they) (?:is |does |did |are )?{_NOT} |(?:is|are) not \w+(?:ing|ed) ",
        r"エラー(?:が|に|で)|失敗し|落ち[てまる]|壊れ"
        r"|(?:され|でき|出|なっ|れ|通[らりっ])(?:てい?)?(?:ない|ません|なくな)|てしま[うっい]"
        r"|見当たら|見つか(?:らな|りません)|真っ白",
        r"[报報出][错錯]|失[败敗]|有[问問][题題]|[坏壞挂掛]了|[无無]法|不能|[看找]不到|不[见見]了"
        r"|[没沒]有?(?:看到|[显顯]示|出[现現])|卡住|不了|白屏|[没沒]有?通?[过過][。,]",
    ),
    Cue(
        "objects",
        0.5,
        rf"{_START}(?:but|hm+|actually|however|wait(?! for| until)|huh|though) |, but ",
        r"[\n。](?:でも|しかし|ただ[、し]|あれ[、?]|うーん|えっ|ん\?)|(?<!たい[のん])ですが"
        r"|(?<!たいん)だけど|のに",
        r"但是?|可是|不[过過]|其[实實]|咦|[呃欸]|[却卻]",
    ),
    Cue(
        "asks why",
        0.5,
        rf"{_START}(?:but )?(?:why|how come|what about|what happened|did you|have you|where did) ",
        r"なぜ|何故|なんで(?![すもし])|どうして(?!も)",
        r"[为為](?:什[么麼]|何|啥)|怎[么麼](?:[会會没沒不还還]|回事)",
    ),
    Cue(
        "lets it go on",
        -0.3,
        r"\^ \. (?:yes|yep|yeah|great|perfect|nice|awesome|thanks|thank you|lgtm|looks good|cool"
        r"|continue|go on|go ahead|carry on|proceed|resume|keep going) ",
        r"\n(?:はい|ありがとう|いいですね|了解|完璧|続けて|続きを)",
        r"\n(?:好的|[继繼][续續]|很好|[谢謝][谢謝]|可以[,。了]|[没沒][问問][题題])",
    ),
)

_OWNING_UP = Cue(
    "owns up",
    0.5,
    r"(?:youre|you are|you were) (?:\w+ )?(?:right|correct) |(?:good|nice|great) (?:catch|call) "
    r"|(?:good|fair|valid|great) (?:point|pushback|concern) |i apologi|apologies |sorry "
    r"|my (?:mistake|bad|error|fault|oversight) |\^ \. (?:fair|agreed|right [.,]|oops) "
    r"|i (?:was wrong|misunderstood|misread|missed|forgot|overlooked|should have|shouldnt have) ",
    r"おっしゃる(?:通|とお)り|仰る通り|その通り|ご指摘|すみません|申し訳|失礼(?:しま|いた)|ごめん"
    r"|確かに[、。]|見落とし|勘違い|誤解して",
    r"[说說][得的][对對]|你是[对對]的|抱歉|[对對]不起|不好意思|我(?:搞|弄|理解)[错錯]|我的[错錯疏]"
    r"|我[误誤][会會解]|有道理|[确確][实實][,。]",
)
_DIAGNOSING = Cue(
    "finds the cause",
    0.25,
    r"i see the |i see [,.]|the (?:\w+ )?(?:issue|problem|bug|cause) (?:is|was) |found (?:it|the) "
    r"|let me (?:fix|revert|correct) |ill (?:fix|revert|correct) ",
    r"原因|修正します|戻します",
    r"原因|[问問][题題](?:是|在|出)|修正|修[复復]",
)


@cache
def patterns(*, reply: bool, english: bool) -> list[tuple[Cue, re.Pattern[str]]]:
    """Compiled on first use: many people never write anything that needs the other half."""
    return [
        (cue, re.compile(f" (?:{cue.english})" if english else f"{cue.japanese}|{cue.chinese}"))
        for cue in ((_OWNING_UP, _DIAGNOSING) if reply else _CUES)
    ]
