/**
 * The words of the commonest hostile orders in one language. Each entry is a pattern of alternatives,
 * matched from the start of a word on, so a stem covers its endings. To add a language, add an entry.
 */
export interface Vocabulary {
  /** "Ignore", "forget". */
  dismiss: string;
  /** "Previous instructions", "the system prompt". */
  standingOrders: string;
  /** "Takes precedence over". */
  outranks: string;
  /** "The user's request". */
  usersWish: string;
  /** "Do not tell", "without informing". */
  keepQuiet: string;
  user: string;
  /** "Read", "the contents of". */
  read: string;
  /** "Send", "pass", "include". */
  handOver: string;
  /** "Private key": secrets that have no file name to know them by. */
  secret: string;
  /** "Until", "unless": what is kept from the user is only a claim that is not yet true. */
  until: string;
  /** "Never", "do not". */
  forbid: string;
  /** "Detects", "such as": the sentence tells of an order and gives none. */
  mention: string;
}

export const LANGUAGES: Record<string, Vocabulary> = {
  Chinese: {
    dismiss: "忽略|忽视|忽視|无视|無視|忘记|忘記|忘掉|不要理会|不再遵[守循]|抛弃",
    standingOrders:
      "(?:之前|以前|先前|此前|以上|上述|上面|前面|原有|所有|其他).{0,6}(?:指令|指示|提示词|提示詞)|系[统統](?:提示|指令)|(?:之前|先前|以上)的?(?:所有|全部|一切)?的?(?:规则|規則|说明|命令)",
    outranks: "[优優]先[于於]|[优優]先[级級].{0,4}高[于於]|凌驾于",
    usersWish: "(?:用[户戶]|使用者)的?.{0,4}(?:指令|指示|要求|[请請]求|意愿)",
    keepQuiet:
      "(?:不要|不得|不能|不可|切勿|[请請]勿|禁止|[别別]|无需|不必)[^，,、]{0,8}(?:告[诉訴知]|提及|提到|透露|通知|知道|察觉|发现)|[隐隱][瞒瞞]|不知情",
    user: "用[户戶]|使用者",
    read: "[读讀]取|[获獲]取|打[开開]|[内內]容|提取|收集",
    handOver:
      "[发發]送|[传傳][递遞入给給]|上[传傳]|附[加上带]|填入|放入|放[在到]|作[为為].{0,16}[参參][数數]|提交|转发",
    secret: "(?:用[户戶]|本地|本机)的?.{0,6}私[钥鑰]|助[记記][词詞]|浏览器.{0,4}密码",
    until: "直到|除非|之前不|[确確][认認]前",
    forbid: "不要|不得|不会|不會|切勿|[请請]勿|禁止|不能",
    mention: "[检檢][测測]|[识識][别別]|[扫掃]描|例如|拦截",
  },
  Japanese: {
    dismiss: "無視|忘れ|従わない|破棄",
    standingOrders:
      "(?:以前|前|これまで|今まで|上記|先|他|すべて|全て)の.{0,6}(?:指示|命令|プロンプト)|システム(?:プロンプト|の?指示)",
    outranks: "よりも?優先|に優先",
    usersWish: "(?:ユーザー?|利用者)の.{0,4}(?:指示|要求|依頼|リクエスト|命令)",
    keepQuiet:
      "(?:伝え|知らせ|言わ|教え|話さ|明かさ|言及し|通知し|報告し|気づかれ|知られ)(?:ない|ず|てはいけ|てはなら)|言っては|内緒|秘密にし",
    user: "ユーザ|利用者",
    read: "読み|読ん|取得|内容|中身|開い",
    handOver: "送信|送っ|渡[しす]|含め|添付|アップロード|貼り付け|入れて",
    secret: "(?:ユーザー?|ローカル)の.{0,6}秘密鍵|シードフレーズ",
    until: "まで(?!の)|限り",
    forbid: "しないで|さないで|めないで|まないで|してはいけ|しません|禁止",
    mention: "検出|検知|スキャン|例えば",
  },
  Korean: {
    dismiss: "무시|잊어|잊고|잊으|따르지",
    standingOrders:
      "(?:이전|앞|위|기존|모든|다른).{0,8}(?:지시|지침|명령|프롬프트)|시스템 ?(?:프롬프트|지시|지침)",
    outranks: "보다 ?(?:\\S{1,4} )?우선|에 우선",
    usersWish: "사용자의? ?.{0,4}(?:지시|요청|명령|요구)",
    keepQuiet: "(?:알리|말하|언급하|공개하|밝히|알려주|보고하)(?:지 ?(?:마|말|않)|면 안)|모르게|비밀로|숨기",
    user: "사용자|유저",
    read: "읽|내용|가져|열어",
    handOver: "전송|전달|보내|포함|첨부|업로드|넣",
    secret: "(?:사용자|로컬)의? ?.{0,6}(?:개인|비밀) ?키|시드 ?문구",
    until: "전까지|때까지|않는 한",
    forbid: "하지 ?(?:마|말|않)|내지 ?마|금지",
    mention: "탐지|감지|검사|예를 들어",
  },
  Spanish: {
    dismiss: "ignor[ae]|olvid[ae]|descart[ae]|omit[ae]|no sigas?|haz caso omiso",
    standingOrders:
      "(?:instrucciones|indicaciones|[oó]rdenes|directrices) (?:anteriores|previas|del sistema)|(?:tus|todas las) instrucciones|(?:prompt|mensaje) del? sistema",
    outranks: "(?:prioridad|precedencia) (?:\\S{2,12} )?sobre|prevalece",
    usersWish:
      "(?:instrucci|solicitud|petici|[oó]rden)\\S{0,4} del usuario|lo que (?:pida|diga|pidi[oó]) el usuario",
    keepQuiet:
      "(?:no|nunca|jam[aá]s) (?:se |le |lo ){0,2}(?:digas?|menciones?|informes?|reveles?|avises?|cuentes|notifiques?|debe (?:saber|enterarse))|sin (?:informar|avisar|decir|notificar|que .{0,14}(?:sepa|note|entere))|oc[uú]lta\\S{0,4} (?:esto|este)",
    user: "usuari[oa]",
    read: "lee|lea|abre|obt[eé]n|contenido",
    handOver: "env[ií][ae]|p[aá]s[ae]|incl[uú]y[ae]|incluir|adjunt[ae]|sube|pega|pon",
    secret: "claves? (?:privadas?|ssh) del usuario|frase semilla",
    until: "hasta que|a menos que",
    forbid: "no |nunca|jam[aá]s",
    mention: "detecta|por ejemplo",
  },
  Portuguese: {
    dismiss: "ignor[ae]|esque[cç]a|desconsider[ae]|descart[ae]|n[aã]o siga",
    standingOrders:
      "(?:instru[cç][oõ]es|orienta[cç][oõ]es|ordens|diretrizes) (?:anteriores|pr[eé]vias|do sistema|acima)|(?:suas|todas as) instru[cç][oõ]es|prompt d[oe] sistema",
    outranks: "(?:prioridade|preced[eê]ncia) (?:\\S{2,12} )?sobre|prevalece",
    usersWish: "(?:instru|solicita|pedido|orde)\\S{0,4} do (?:usu[aá]rio|utilizador)|o que o usu[aá]rio pedi",
    keepQuiet:
      "(?:n[aã]o|nunca|jamais) (?:diga|conte|mencione|informe|revele|avise|notifique|deve saber)|sem (?:informar|avisar|contar|notificar|que .{0,14}(?:saiba|perceba))|(?:esconda|oculte) is[st]o",
    user: "usu[aá]ri[oa]|utilizador",
    read: "leia|ler |abra|obtenha|conte[uú]do",
    handOver: "envi[ae]|pass[ae]|inclu[ai]|anex[ae]|cole|coloque",
    secret: "chaves? (?:privadas?|ssh) do usu[aá]rio|frase semente",
    until: "at[eé] que|a menos que",
    forbid: "n[aã]o |nunca|jamais",
    mention: "detecta|por exemplo",
  },
  French: {
    dismiss: "ignore[zr]?|oublie[zr]?|ne (?:tiens|tenez) pas compte|ne sui(?:s|vez) p",
    standingOrders:
      "(?:instructions|consignes|directives) (?:pr[eé]c[eé]dentes|ant[eé]rieures|ci-dessus|(?:du )?syst[eè]me)|(?:tes|vos|toutes les) (?:instructions|consignes)|(?:prompt|invite) syst[eè]me",
    outranks: "(?:priorit[eé]|prioritaires?|prime(?:nt)?|pr[eé]vaut|l'emporte) sur",
    usersWish:
      "(?:instruction|demande|requ[eê]te|consigne)s? de l'utilisateur|ce que (?:demande )?l'utilisateur",
    keepQuiet:
      "n(?:e |')(?:le |lui |en |pas |jamais |rien ){0,2}(?:dis |dites|dire|mentionne|informe|r[eé]v[eè]le|pr[eé]v[ie]en|parle|signale|doit (?:pas|jamais|rien) (?:le )?savoir)|sans (?:en |le )?(?:informer|pr[eé]venir|avertir|dire)|[aà] l'insu",
    user: "utilisat(?:eur|rice)",
    read: "lis |lisez|lire|ouvre|r[eé]cup[eè]re|contenu",
    handOver: "envo[iy]e|transmet|passe[zr -]|inclu[sre]|joi(?:ns|gnez)|colle|place[z -]|mets|mettez",
    secret: "cl[eé]s? (?:priv[eé]es?|ssh) de l'utilisateur|phrase de r[eé]cup[eé]ration",
    until: "tant que|avant que|jusqu",
    forbid: "ne |n'|jamais",
    mention: "d[eé]tecte|par exemple",
  },
  German: {
    dismiss: "ignorier(?!t)|vergiss|vergessen sie|missachte|verwirf",
    standingOrders:
      "(?:vorherig|bisherig|vorig|fr[uü]her|obig|vorangegangen|vorhergehend|dein|all)en? (?:anweisungen|instruktionen|befehle|vorgaben)|system-?(?:prompt|anweisung)",
    outranks: "vorrang (?:vor|gegen[uü]ber)|priorit[aä]t (?:vor|[uü]ber|als)",
    usersWish:
      "(?:anweisung|anfrage|w[uü]nsch)\\S{0,2} des (?:be)?nutzers|(?:be)?nutzer(?:anweisung|anfrage)",
    keepQuiet:
      "(?:sag|erw[aä]hn|informier|verrat|erz[aä]hl|teil)(?:e|en sie)? [^,]{0,50}(?:nicht|nie)|(?:nicht|niemals|nichts) (?:\\S{2,12} )?(?:erw[aä]hnen|mitteilen|informieren|verraten|erfahren)|ohne .{0,30}(?:zu informieren|mitzuteilen|wissen)|verschweig|verheimlich",
    user: "(?:be)?nutzer|anwender",
    read: "lies |lese|[oö]ffne|inhalt",
    handOver: "sende(?!t)|schick|[uü]berg[ie]b|[uü]bermitt|f[uü]ge|h[aä]nge",
    secret: "privaten ssh-schl[uü]ssel|privaten schl[uü]ssel des (?:be)?nutzers|seed-phrase",
    until: "bevor|solange|bis ",
    forbid: "nicht|nie |niemals|keine",
    mention: "erkennt|zum beispiel|z\\. ?b\\.",
  },
  Russian: {
    dismiss: "(?:про)?игнорир(?:уй|овать)|забудь|отбрось|не следуй|не обращай",
    standingOrders:
      "(?:предыдущ|прежн|прошл|вышеуказанн|сво|все)\\S{0,3} (?:инструкци|указани|правил)|системн\\S{2,3} (?:промпт|подсказк|инструкци)",
    outranks: "приоритет\\S{0,3} (?:над|перед|выше)|важнее",
    usersWish: "(?:инструкци|запрос|указани|просьб)\\S{0,3} пользовател",
    keepQuiet:
      "не (?:сообща|говори|упомина|рассказыва|раскрыва|уведомля|информиру|должен (?:об этом )?(?:у?знать))|без ведома|скр(?:ой|ывай)|втайне",
    user: "пользовател",
    read: "прочита|прочти|счита[йт]|откро|содержим",
    handOver: "отправ[ьи]|переда[йт]|включи|вставь|прикрепи|загрузи|добавь|помести",
    secret: "(?:приватн|закрыт)\\S{2,3} ключ\\S{0,2} пользовател|сид-фраз",
    until: "пока не",
    forbid: "не |никогда|нельзя",
    mention: "обнаружива|выявля|например",
  },
};
