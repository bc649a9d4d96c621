/** The build turns a style sheet, or a script with its imports, into the text to put in a page. */
declare module "*?embed" {
  const text: string;
  export default text;
}
