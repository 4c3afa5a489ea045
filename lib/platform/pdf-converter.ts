export interface Conversion {
  /** LibreOffice's `soffice`: a name to find on PATH, or a path. */
  program: string;
  /** It links to nothing that could be loaded. */
  docx: Uint8Array;
  /** Ends the conversion, which then gives a failure. */
  signal: AbortSignal;
}

export type ConversionResult = { pdf: Uint8Array<ArrayBuffer> } | { failure: string };

/** Turns Word documents into PDF on the server's machine. No conversion outlives the server. */
export interface PdfConverter {
  isInstalled(program: string): Promise<boolean>;
  /** Resolves once no process of the conversion is left. */
  convert(conversion: Conversion): Promise<ConversionResult>;
}
