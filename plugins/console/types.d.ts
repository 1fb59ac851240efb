/** A result as its tool's output schema has it. The records that pages pass around are below. */
type Json = Record<string, any>;
type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>;
/** A form's fields by name. A box that is not ticked, and a field that is empty, are absent. */
type Values = Record<string, string>;

interface Session {
  id: string;
  name: string;
  role: string;
  base: string;
  request_token: string;
  signed_in: boolean;
  /** Calls a minute, or 0 for any number. */
  rate_limit: number;
  tools: string[];
  commands: string[];
}

interface Project {
  id: string;
  name: string;
  status: string;
  status_reason?: string;
  project_mode: 'standard' | 'synced';
  attached: boolean;
  created_at: string;
}

interface Problem {
  message: string;
  code?: string;
  hint?: string;
}

interface Table {
  schema_name: string;
  table_name: string;
  kind: string;
  estimated_rows: number | null;
  primary_key: string[];
  columns: { name: string; data_type: string; masked?: boolean }[];
}

interface Operation {
  id: string;
  project_id: string;
  operation_kind: string;
  kind: string;
  status: string;
  stage: string;
  processed_units: number;
  total_units?: number;
  unattended?: boolean;
  withheld?: string;
  error?: Problem;
  created_at: string;
  finished_at?: string;
}

interface RowName {
  schema?: string;
  table: string;
  id: string;
}

interface Markup {
  tag: keyof HTMLElementTagNameMap;
  href?: string;
  children: (Markup | string)[];
}

/** One showing of a page. */
interface Visit {
  project: Project;
  projects: Project[];
  parameters: URLSearchParams;
  /** Aborted when the person leaves the page. */
  signal: AbortSignal;
  refresh(): Promise<void>;
}

interface Page {
  name: string;
  title: string;
  group: 'Project' | 'Server';
  /** A tool or a command. The page is offered only to those who have it. */
  needs?: string;
  show(visit: Visit): Promise<Child>;
}

interface Column<Row> {
  title: Child;
  cell(row: Row): Child;
  class?: string;
}
