// Lays out an `Outline`. Its strings are shown as they are, and never evaluated.
#let report = json(bytes(sys.inputs.report))

#let (ink, quiet, rule) = (rgb("1c2226"), rgb("5d676e"), rgb("dde1e3"))
#let (accent, wash) = (rgb("14565f"), rgb("eef4f4"))
#let (doubt, doubt-wash) = (rgb("8a5200"), rgb("fcf0d8"))

// Libertinus comes with Typst. The others are used where they are installed.
#let han = ("ja": "JP", "ko": "KR").at(report.language, default: "SC")
#let unspaced = report.language in ("zh", "ja")
#let latin(name) = if unspaced { (name: name, covers: "latin-in-cjk") } else { name }
#let serif = (latin("Libertinus Serif"), "Noto Serif CJK " + han, "Noto Naskh Arabic", "Libertinus Serif", "Noto Serif")
#let sans = ("Noto Sans", "Helvetica Neue", "Liberation Sans", "Libertinus Serif", "Noto Sans CJK " + han, "Noto Sans Arabic", "Noto Sans Hebrew")

#let start = if report.rtl { right } else { left }
#let direction(right-to-left) = if right-to-left { rtl } else { ltr }
// Ibid's own words are English, in a report of any direction.
#let english(body) = align(start, text(dir: ltr, lang: "en", body))
// Lets a long address or identifier break, rather than leave the page.
#show regex("[!-~]{40,}"): word => word.text.clusters().chunks(10).map(array.join).join(h(0pt, weak: false) + box())

#set document(title: report.title, author: "Ibid")
#set text(font: serif, size: 11pt, fill: ink, lang: report.language, dir: direction(report.rtl), hyphenate: false)
#let airy = report.rtl or unspaced
#set par(leading: if airy { 0.95em } else { 0.72em }, spacing: if airy { 1.5em } else { 1.25em }, justify: unspaced)
#set list(marker: text(fill: accent)[•], spacing: if airy { 1.25em } else { 0.95em }, indent: 0.3em, body-indent: 0.7em)
#show heading: set text(font: sans, size: 13.5pt, weight: "bold", fill: accent)
#show heading: set block(above: 1.9em, below: 0.95em)
#show raw: set text(size: 8.5pt, dir: ltr)

#let running-title = {
  let letters = report.title.clusters()
  let most = if unspaced { 40 } else { 80 }
  if letters.len() > most { letters.slice(0, most).join() + "…" } else { report.title }
}
#set page(
  paper: "a4",
  margin: (x: 26mm, top: 28mm, bottom: 26mm),
  header: context if here().page() > 1 {
    set text(font: sans, size: 8pt, fill: quiet)
    block(width: 100%, inset: (bottom: 6pt), stroke: (bottom: 0.5pt + rule), grid(columns: (1fr, auto), running-title, text(dir: ltr, report.date)))
  },
  footer: context if here().page() > 1 or not report.long {
    align(center, text(font: sans, size: 8pt, fill: quiet, counter(page).display("1")))
  },
  background: context if here().page() == 1 {
    place(top, rect(width: 100%, height: if report.long { 14mm } else { 5mm }, fill: accent))
  },
)

#let panel(body, edge, fill) = block(
  width: 100%, inset: (x: 11pt, y: 10pt), fill: fill, spacing: 0.9em,
  stroke: if report.rtl { (right: 2pt + edge) } else { (left: 2pt + edge) },
  english(text(font: sans, size: 9pt, body)),
)

#let marks(sentence) = {
  for cite in sentence.cites {
    let shown = box(text(font: sans, size: 7.5pt, fill: accent, dir: ltr, "[" + cite.place + "]"))
    let listed = report.sources.any(source => source.number == cite.source)
    sym.wj + h(1.5pt) + sym.wj + if listed { link(label("source-" + str(cite.source)), shown) } else { shown }
  }
  if sentence.mark != "" {
    let (fore, back) = if sentence.doubtful { (doubt, doubt-wash) } else { (quiet, rule.lighten(40%)) }
    set text(font: sans, size: 7pt, fill: fore)
    // A calculation follows its label, outside the box so that it can wrap.
    let (name, ..working) = sentence.mark.split(". ")
    h(0.4em, weak: true) + box(fill: back, radius: 2pt, inset: (x: 3pt), outset: (y: 2.5pt), strong(name))
    if working != () { [ ] + working.join(". ") }
  }
}

#let sentences(item) = item.map(sentence => {
  let dotted = (paint: doubt, thickness: 0.6pt, dash: "dotted")
  if sentence.doubtful { underline(stroke: dotted, offset: 2.5pt, evade: false, sentence.text) } else { sentence.text }
  marks(sentence)
}).join([ ])

#let rows(content) = {
  let count = content.columns.len()
  set text(font: sans, size: if count > 8 { 6.5pt } else if count > 5 { 8pt } else { 9pt })
  set par(justify: false)
  // Each column's share follows its longest word and its longest cell.
  let share(n) = {
    let cells = (content.columns.at(n), ..content.items.map(item => item.first().cells.at(n)))
    let longest(texts) = calc.max(..texts.map(each => each.clusters().len()))
    (calc.min(longest(cells.join(" ").split(" ")), 20) + 2 * calc.sqrt(longest(cells)) + 2) * 1fr
  }
  block(above: 1.5em, below: 1.6em, table(
    columns: (..range(count - 1).map(share), 26mm),
    inset: (x: if count > 8 { 3pt } else { 7pt }, y: 7.5pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.8pt + accent } else { 0.5pt + rule }),
    fill: (_, y) => if y == 0 { wash },
    table.header(..content.columns.map(name => text(weight: "bold", fill: accent, name))),
    ..content.items.map(((row,),) => (..row.cells, [#marks(row)])).flatten(),
  ))
}

#let sources = {
  set text(font: sans, size: 9pt)
  set par(leading: 0.6em, justify: false)
  for source in report.sources {
    let title = if source.url == "" { source.title } else { link(source.url, text(fill: accent, source.title)) }
    let details = (source.details, source.url).filter(each => each != "").join(" · ")
    let entry = grid(
      columns: (9mm, 1fr), row-gutter: 0.7em,
      text(fill: accent, weight: "bold", "[" + str(source.number) + "]"), title,
      [], english(text(size: 7.5pt, fill: quiet, [#details])),
    )
    [#block(breakable: false, spacing: 1.2em, entry) #label("source-" + str(source.number))]
  }
}

// The cover, or the head of a short answer's only page.
#v(if report.long { 22mm } else { 0mm })
#english(text(font: sans, size: 8.5pt, weight: "bold", fill: accent, tracking: 0.1em, upper(
  ("Ibid research report", report.date).filter(each => each != "").join("  ·  "),
)))
#let title-size = if report.long and report.title.clusters().len() < 120 { 30pt } else { 20pt }
#block(above: 22pt, below: 22pt, par(leading: title-size * if airy { 0.7 } else { 0.48 }, justify: false, text(size: title-size, weight: "bold", report.title)))
#if report.question != "" { block(below: 20pt, text(size: 13pt, fill: quiet, report.question)) }
#if report.tally != "" { panel(report.tally, accent, wash) }
#for notice in report.notices { panel(notice, doubt, doubt-wash) }
#if report.long {
  v(1fr)
  set text(font: sans, size: 10pt)
  set outline.entry(fill: repeat(text(fill: quiet.lighten(40%))[.], gap: 0.3em))
  show outline.entry: set block(above: 1.1em)
  block(breakable: report.parts.len() > 25, outline(title: "Contents"))
  pagebreak()
} else { v(8pt) }

#for part in report.parts {
  if part.heading != "" { heading(part.heading) }
  for content in part.blocks {
    if content.kind == "sources" { sources } else {
      set text(dir: direction(content.rtl))
      if content.kind == "paragraph" { par(sentences(content.items.first())) }
      else if content.kind == "list" { list(..content.items.map(sentences)) }
      else if content.kind == "table" { rows(content) }
      else { block(width: 100%, fill: wash, inset: 10pt, radius: 3pt, raw(content.code, block: true, lang: content.language)) }
    }
  }
}
