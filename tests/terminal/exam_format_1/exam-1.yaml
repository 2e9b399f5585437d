format: 1
title: An unfinished exam
questions:
- id: q1
  steps:
  - {name: a, formula: '1'}
  - {name: b, formula: '2'}
  parts:
  - {name: a, answer: 1}
  - {name: b, answer: 2}
  working:
  - a = 1
  - b = 2
