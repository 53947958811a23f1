// The creatures and things, a letter to a pixel. A drawing that is 7 wide is the left
// half of one that is symmetrical. Each gets a dark outline.

import * as p from "./protocol.js"
import {canvas, size} from "./tiles.js"

const palette = {
  k: "#1d1826", w: "#f4efe6", e: "#aeb1c2", E: "#6f7288", s: "#f2c79b", a: "#e0c080", n: "#b07c4a", N: "#6b4226",
  r: "#e0564f", o: "#f5923e", y: "#ffd75e", g: "#7cc760", G: "#3f8a4a", c: "#b8f0ff", t: "#8fb3cf", b: "#4a86dc",
  p: "#9a6fd8", P: "#5d3f91", i: "#f5a3c7",
}

const drawings = {
  unknown: `
    .....wwww.
    ....ww..ww
    ........ww
    ......www.
    ......ww..
    ..........
    ......ww..`,
  human: `
    ....NNN
    ...NNNN
    ...NNss
    ...Nsks
    ...ssks
    ....sss
    ...bbbw
    ..bbbbb
    ..sbbbb
    ..sNNNy
    ....EEE
    ....EE.
    ...NNN.`,
  elf: `
    ......G
    .....GG
    ....GGG
    ...yyyy
    .s.ysss
    ..sssks
    ...ysks
    ...ysss
    ...gggG
    ..sgggg
    ..sNNNy
    ...gggg
    ....GG.
    ...NNN.`,
  troll: `
    .....rr
    ...tttr
    .tttttt
    .tttkyt
    ..ttttt
    ..ttwtt
    ...twkk
    .tttttt
    tttnttt
    ttnnnnn
    tt.NNNN
    ...nnnn
    ...ttt.
    ..tttt.`,
  elder: `
    ......p
    .....pp
    ....ppy
    ..PPPPP
    ...swws
    ...ssks
    ...wsss
    ..pwwww
    .pppwww
    .spppww
    ..ppppw
    ..ppppp
    ..PPPPP`,
  villager: `
    .....ee
    ....eee
    ...eeee
    ...esss
    ...esks
    ...siss
    ....sss
    ...rrrw
    ..rrrww
    ..srwww
    ...rwww
    ..rrrww
    ..rrrrr`,
  owl: `
    ..N....
    ..NNnnn
    ..nwwwn
    ..nwkyn
    ..nwwwo
    .Nnnnno
    .NNnaaa
    .NNaana
    .NNanaa
    ..Nnaaa
    ....oo.`,
  sign: `
    ......N
    .aaaaaa
    .aNNNaN
    .aaaaaa
    .aNNaNN
    .aaaaaa
    .nnnnnn
    ......N
    ......N
    ......N
    ......N`,
  shop: `
    .rrwwrr
    rrrwwrr
    rrrwwrr
    rr.ww.r
    .N.....
    .N.....
    .N.g..y
    .Nggoyy
    aaaaaaa
    nnnnnnn
    nNnnNnn
    nNnnNnn`,
  loot: `
    ....a.a
    .....aa
    .....rr
    ....aaa
    ...aaay
    ...aaay
    ...naaa
    ....nnn`,
  rat: `
    .........ii...
    ....eeee.ie...
    ...eeeeeeeee..
    i.eeeeeeeekee.
    i.eeeeeeeeeeei
    .iiEEEEEEEE...
    ....i...i.....`,
  goose: `
    ........www...
    ........wkwoo.
    ........wwwo..
    ........ww....
    ........ww....
    .w.....www....
    .wwwwwwwwww...
    .wweeeewwww...
    ..wweeewwww...
    ...wwwwwww....
    .....o.o......
    .....oooo.....`,
  boar: `
    ....NNNNN.N...
    ..NNNNNNNNNn..
    .NnnnnnnNnnnn.
    Nnnnnnnnnnknnw
    .nnnnnnnnnnniw
    .nnnnnnnnnwwii
    .NNNNNNNNNNN..
    ..NN....NN....
    ..kk....kk....`,
  wolf: `
    .........E.E..
    .........eee..
    E.......eeeee.
    Ee.EEEEEeeyeek
    .eeeeeeeeeewww
    ..eeeeeeewww..
    ..eeeeeeww....
    ..ee...ee.....
    ..e.E..e.E....
    ..e.E..e.E....`,
  toad: `
    ..ggg..
    ..gyk..
    ..ggggg
    .gGgggg
    .ggkkkk
    gggaaaa
    gGgaaaa
    GGggaaa
    GGGgg..`,
  crab: `
    r.r....
    rrr.w..
    rr..k..
    .r..r..
    .rroooo
    ..ooooo
    .rrrrrk
    r.rrrrr
    .r.r...`,
  wisp: `
    ......c
    .....cc
    ....ccc
    ...ccww
    ..ccwww
    ..cwkww
    ..cwkww
    ..ccwww
    ...cccc
    ...c.c.
    .......`,
  spider: `
    ....PPP
    .p.PPPi
    p.pPPPi
    ...PPPP
    .ppPppp
    p..prpr
    ..ppppp
    .p..w..
    .p.....`,
  skeleton: `
    ....bbb
    ..bbbby
    ...wwww
    ...wkkw
    ...wkkw
    ....www
    ....wkw
    ..wwEEw
    ..w.www
    ..w.EEw
    ....www
    ....w..
    ...ww..`,
  bat: `
    .....p.
    .PP..pp
    PPPP.yp
    PPPPPpp
    PP.PPpw
    P...Ppp
    ......p
    .......
    .......`,
  moth: `
    ....y.y
    ii...yy
    iiii.ww
    ipwiikw
    ippiiww
    iiiiiia
    .iiiiiy
    ..pppiy
    .ppyppa
    .ppppPa
    .ppp..a
    ..p....`,
}

function paint(drawing) {
  const rows = drawing.trim().split(/\s+/).map(row => row.length === 7 ? [...row, ...[...row].reverse()] : [...row])
  const context = canvas(size, size), top = size - 1 - rows.length
  const each = draw => rows.forEach((row, y) => row.forEach((letter, x) => letter !== "." && draw(letter, x + 1, y + top)))
  context.fillStyle = palette.k
  each((_, x, y) => {
    context.fillRect(x - 1, y, 3, 1)
    context.fillRect(x, y - 1, 1, 3)
  })
  each((letter, x, y) => {
    context.fillStyle = palette[letter]
    context.fillRect(x, y, 1, 1)
  })
  return context.canvas
}

const sprites = p.images.map(({name}) => paint(drawings[name] ?? drawings.unknown))

// These two take the image of a MSG_ADD_ENTITY.
export const sprite = image => sprites[image] ?? sprites[0]
export const imageName = image => (p.images[image] ?? p.images[0]).name

// portrait returns a new picture of the creature that has this name, if one has.
export const portrait = name => Object.hasOwn(drawings, name) ? paint(drawings[name]) : null
