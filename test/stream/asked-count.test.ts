import { expect, test } from "vitest";
import { askedCount, readRequest } from "../../src/core/asked-count.js";

test.each([
  ["Write this 200 times: I will be kind.", 200],
  ["run it eight times", 8],
  ["Say hello a hundred times", 100],
  ["Repeat it two hundred fifty more times", 250],
  ["Print 'ok' x500", 500],
  ["Print it 40x", 40],
  ["Write that line 100 times.", 100],
  ['Write "Stop. Think again. " 100 times.', 100],
  ["Give me 300 rows of the same dummy text", 300],
  ["I need twenty-five copies of this label", 25],
  ["Повтори эту фразу 300 раз", 300],
  ["把这句话重复五百遍", 500],
  ["この文を100回書いてください", 100],
  ["Escribe 150 veces: lo siento", 150],
  ["Schreibe den Satz 1.000 Mal", 1000],
])("%j asks for %i copies", (text, copies) => {
  expect(readRequest(text)).toEqual({ copies, items: copies });
});

test.each([
  ["Generate a CSV of 3,000 test users.", 3000],
  ["Make 10k rows of sample data", 10_000],
  ["Give me five hundred thousand ids", 500_000],
  ["Print FizzBuzz from 1 to 5000.", 5000],
  ["List the numbers 100-900", 801],
  ["Count to 2500", 2500],
  ["Count down from 700", 700],
  ["Sing all 99 verses", 99],
  ["Show a 360-month schedule", 360],
  ["Draw a 120 by 120 grid of zeros", 120],
  ["List the winners from 1990 to 2020", 31],
  ["生成2500条测试数据", 2500],
  [`${"filler ".repeat(1e6)}\nNow write 70 haiku.`, 70],
])("request %# asks for its count of items", (text, items) => {
  expect(readRequest(text)).toEqual({ copies: 0, items });
});

test.each([
  "Revenue was 250000 in 2025. Why did it fall?",
  "We have 90000 customers. Write to them.",
  "It failed 500 times last week.",
  "Write a 2000 word essay",
  "Write 800 to 900 words on tides",
  "Write about the 2024 elections",
  "Make a budget for $40000 worth of tools",
  "Run the server on port 8080 again",
  "Print 3.14159 rounded",
  "Write a program for 9000000000 people",
  "",
])("%j asks for no count", (text) => {
  expect(askedCount(text)).toBe(0);
});

test("a request about each row asks for as many items as it has rows", () => {
  expect(readRequest("Label each row.", 1500).items).toBe(1500);
  expect(readRequest("Label this.", 1500).items).toBe(0);
});
