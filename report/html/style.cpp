// The pages' one style sheet.
#include "report/html/markup.h"

namespace ringside {
namespace {

constexpr std::string_view kThemeStyle = R"css(
:root { --page:#f4f5f7; --card:#fff; --well:#f4f5f8; --line:#dde1e7; --text:#1b2029;
  --muted:#5a6474; --accent:#1f66c1; --soft:#b4d0f3; --bad:#c72f36; --good:#187a43;
  --warn:#915c00; --hatch:#78829488; --flame:78%; }
@media (prefers-color-scheme: dark) {
  :root { --page:#101318; --card:#191d24; --well:#12161c; --line:#2d343f; --text:#e5e9ef;
    --muted:#9aa5b5; --accent:#6cadf7; --soft:#2c4d76; --bad:#ff7b7f; --good:#5ed08f;
    --warn:#ecb64f; --hatch:#9aa5b577; --flame:29%; }
}
.slot0, .user { color:#3b86dd } .slot1, .guest_user { color:#2fa878 }
.slot2, .softirq { color:#9a72dc } .slot3, .guest_kernel { color:#52cbdc }
.slot4, .hypervisor { color:#d56bb0 } .slot5, .guest_unsplit { color:#6c8a1e }
.kernel { color:#e8873a } .irq, .throttled { color:#dd4b55 } .waiting { color:#eab63e }
.others, .unsplit { color:#8793a5 } .longest { color:var(--soft) } .mean { color:var(--accent) }
)css";

constexpr std::string_view kLayoutStyle = R"css(
* { box-sizing:border-box }
body { margin:0 auto; padding:1rem; max-width:70rem; background:var(--page); color:var(--text);
  font:1rem/1.45 system-ui, sans-serif; overflow-wrap:anywhere; -webkit-text-size-adjust:100%;
  font-variant-numeric:tabular-nums; print-color-adjust:exact }
header { padding:.25rem } header p { margin:0; color:var(--muted) }
header .brand { color:var(--accent); font-weight:700; font-size:.875rem }
h1 { margin:0; font-size:1.75rem; line-height:1.25 }
h2 { margin:0 0 .75rem; font-size:1.2rem }
h3 { margin:1.5rem 0 .25rem; font-size:1rem } h2 + h3 { margin-top:0 }
p { margin:.5rem 0 } a { color:var(--accent) }
nav { display:flex; flex-wrap:wrap; gap:0 1rem; margin-top:.4rem; font-size:.875rem }
nav a { padding:.2rem 0; text-decoration:none }
section { margin:.75rem 0; padding:1.25rem; background:var(--card); border:1px solid var(--line);
  border-radius:.6rem }
.note { color:var(--muted); font-size:.85rem; font-weight:400 }
section > :last-child { margin-bottom:0 }
.findings { margin:0; padding-left:1.1rem } .findings li { margin:.35rem 0 }
.advice, .warning { margin:.75rem 0; padding:.55rem .8rem; background:var(--well);
  border-left:3px solid var(--accent); border-radius:0 .3rem .3rem 0 }
.warning { border-color:var(--warn) }
dl, dd { margin:0 } dt { color:var(--muted); font-size:.85rem }
.tiles { display:grid; grid-template-columns:repeat(auto-fit, minmax(6.2rem, 1fr)); gap:.5rem;
  margin-bottom:1rem }
.tiles div { padding:.5rem .65rem; background:var(--well); border-radius:.4rem }
.tiles dd { font-size:1.4rem; font-weight:650; line-height:1.25 }
.facts div { display:grid; grid-template-columns:8rem minmax(0, 1fr); gap:.75rem;
  align-items:baseline; padding:.12rem 0 }
.pair { display:grid; grid-template-columns:repeat(2, minmax(0, 1fr)); gap:0 2rem }
.bar { display:block; height:4px; margin-top:.25rem; background:var(--line); border-radius:2px }
.bar i { display:block; height:100%; max-width:100%; background:var(--bad); border-radius:2px }
.table, pre { overflow-x:auto }
table { width:100%; border-collapse:collapse; font-size:.875rem }
th, td { padding:.3rem 0 .3rem .9rem; border-bottom:1px solid var(--line); text-align:right;
  white-space:nowrap; vertical-align:baseline }
th { color:var(--muted); font-weight:500 } th:first-child, td:first-child { padding-left:0 }
.name { text-align:left; white-space:normal; min-width:5.5rem }
pre, .stack { margin:.4rem 0; padding:.6rem .75rem; background:var(--well); border-radius:.4rem;
  font:.78rem/1.5 ui-monospace, monospace }
.stack { padding-left:2.6rem } .stack ::marker { color:var(--muted) }
summary { padding:.45rem 0; cursor:pointer } summary::marker { color:var(--muted) }
.kind { border-top:1px solid var(--line) } .kind > summary { padding:.65rem 0 }
.kind > summary .note { margin-left:.4rem }
.kind > .advice { margin-top:0 }
.stutter, .rest { margin-left:1rem; font-size:.92rem } .rest .stutter { margin-left:0 }
.stutter > div { padding:0 0 .75rem 1rem; scroll-margin-top:9rem }
.stutter:has(:target) > summary { color:var(--accent) }
.stutter time { color:var(--muted); margin-right:.4rem }
)css";

// A plot is stretched to its box, and its labels are not part of it, so they keep their size.
constexpr std::string_view kChartStyle = R"css(
.plot { position:relative; height:12rem; margin:.6rem .25rem 1.6rem 3.3rem; background:var(--well) }
.plot svg { display:block; width:100%; height:100% }
.plot path, .plot rect { fill:currentColor; vector-effect:non-scaling-stroke }
.plot .line { fill:none; stroke:currentColor; stroke-width:1.6; stroke-linejoin:round }
.plot .rule { stroke:var(--line) }
.plot span { position:absolute; color:var(--muted); font-size:.72rem; line-height:1;
  white-space:nowrap }
.plot .up { right:100%; padding-right:.4rem; transform:translateY(50%) }
.plot .across { top:100%; padding-top:.4rem; transform:translateX(-50%) }
.plot .across.last { transform:translateX(-85%) }
.plot.lane { height:2.6rem; margin-top:0; margin-bottom:.3rem }
.plot.lane .up { transform:translateY(100%) }
.plot.ruler { height:1px; margin-top:0; margin-bottom:2rem; background:none }
.plot.heat { margin-top:0; margin-bottom:.3rem }
.caption { display:flex; justify-content:space-between; gap:1rem; margin:0 .25rem 0 3.3rem;
  font-size:.82rem }
.caption b { font-weight:550; overflow:hidden; text-overflow:ellipsis; white-space:nowrap }
.caption span { flex:none; color:var(--muted) }
.gap { background:repeating-linear-gradient(135deg, var(--hatch) 0 1.5px, #0000 1.5px 5px) }
.plot .gap { position:absolute; top:0; bottom:0; min-width:2px }
.pins { position:relative; height:1rem; margin:0 .25rem 0 3.3rem }
.pins + .plot { margin-top:0 }
.pins a { position:absolute; width:1rem; margin-left:-.5rem; color:var(--bad); font-size:.65rem;
  line-height:1rem; text-align:center; text-decoration:none }
.legend { display:flex; flex-wrap:wrap; gap:0 .9rem; margin:.2rem 0 .4rem; color:var(--muted);
  font-size:.8rem }
.legend i { display:inline-block; width:.7rem; height:.7rem; margin-right:.3rem; border-radius:2px }
.legend i:not(.gap) { background:currentColor }
.legend i.pin { color:var(--bad); clip-path:polygon(0 10%, 100% 10%, 50% 100%) }
)css";

// A box that has the focus fills the width, as do its callers, and their other callees are hidden.
constexpr std::string_view kFlameStyle = R"css(
.flame { max-height:38rem; overflow:hidden auto; font-size:.75rem; line-height:1.35rem }
.flame div { display:flex; flex-wrap:wrap; align-content:flex-start; min-width:0 }
.flame b { width:100%; font-weight:400; text-indent:.25rem; white-space:nowrap; overflow:hidden;
  text-overflow:ellipsis; cursor:pointer; background:hsl(var(--hue) 62% var(--flame));
  outline:0; box-shadow:inset -1px -1px var(--card) }
.flame b:hover, .flame b:focus { background:var(--accent); color:var(--card) }
.flame b:focus { white-space:normal; font-size:0 }
.flame b:focus::after { content:attr(title); display:block; font-size:.75rem }
.flame div:focus-within { width:100% !important }
.flame div:focus-within > b:not(:focus) ~ div:not(:focus-within) { display:none }
.own0 { --hue:205 } .own1 { --hue:218 } .own2 { --hue:190 } .system { --hue:28 }
.flame b.root { background:var(--line); color:var(--text); font-weight:600 }
)css";

constexpr std::string_view kComparisonStyle = R"css(
.change { display:grid; grid-template-columns:minmax(0, 1.3fr) minmax(0, 1fr) 11rem 8rem 5.2rem;
  gap:0 .9rem; align-items:center; padding:.4rem 0; border-top:1px solid var(--line) }
.change > .values { color:var(--muted); font-size:.875rem; text-align:right }
.change > b { text-align:right; white-space:nowrap }
.change small { display:block; color:var(--muted); font-size:.75rem; font-weight:400 }
.verdict { padding:.05rem 0; border:1px solid; border-radius:1rem; font-size:.8rem; font-weight:600;
  text-align:center }
.verdict:empty { visibility:hidden }
.better { color:var(--good) } .worse { color:var(--bad) } .same { color:var(--muted) }
.unclear { color:var(--warn) }
.swing { position:relative; height:.9rem;
  background:linear-gradient(var(--muted) 0 0) center / 1px 100% no-repeat }
.swing i { position:absolute; top:.2rem; height:.5rem; min-width:1px; background:currentColor }
.swing i.span { opacity:.3; top:0; height:100% }
.headline { margin-top:0; font-size:1.25rem; font-weight:600 }
)css";

constexpr std::string_view kPhoneStyle = R"css(
@media (max-width: 46rem) {
  body { padding:.5rem } header { padding:.5rem } section { padding:.85rem }
  h1 { font-size:1.4rem } .tiles dd { font-size:1.1rem } .tiles div { padding:.45rem .5rem }
  .pair { display:block } .plot { height:9.5rem }
  .facts div { grid-template-columns:6.2rem minmax(0, 1fr); gap:.5rem }
  th, td { padding-left:.55rem; font-size:.8rem }
  .kind > summary .note { display:block; margin-left:1rem }
  .stutter, .rest { margin-left:0 } .stutter > div { padding-left:0 }
  .change { grid-template-columns:minmax(0, 1fr) auto 4.8rem; gap:0 .5rem }
  .change > .values { grid-area:2 / 1; text-align:left; font-size:.8rem }
  .change > .swing { display:none }
  .change > :first-child { grid-area:1 / 1 / 2 / 3 } .change > .verdict { grid-area:1 / 3 }
  .change > b { grid-area:2 / 2 / 3 / 4; font-size:.9rem }
  .change small:not(:empty) { display:inline; margin-left:.35rem; font-size:.7rem }
  .side + .side { margin-top:1rem }
}
)css";

}  // namespace

Html page_style() {
    return {fmt::format("{}{}{}{}{}{}", kThemeStyle, kLayoutStyle, kChartStyle, kFlameStyle,
                        kComparisonStyle, kPhoneStyle)};
}

}  // namespace ringside
