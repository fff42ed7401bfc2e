import './markdown.css'
import { memo, type ReactNode } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { Scroller } from './notices.tsx'

export const OutsideLink = ({ href, children }: { href: string | undefined; children: ReactNode }) =>
  href && /^https?:\/\//i.test(href) ? (
    <a className="link" href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ) : (
    children
  )

const COMPONENTS: Components = {
  a: ({ href, children }) => <OutsideLink href={href}>{children}</OutsideLink>,
  // Loading a picture would tell its host whatever the model had put in the address.
  img: ({ src, alt }) => <OutsideLink href={src}>[Image: {alt || src}]</OutsideLink>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  h1: 'h3',
  h2: 'h3',
  pre: ({ children }) => (
    <Scroller className="code" label="Code">
      <pre>{children}</pre>
    </Scroller>
  ),
  table: ({ children }) => (
    <Scroller label="Table">
      <table className="table">{children}</table>
    </Scroller>
  ),
}

/** A model's words. HTML in them is shown as text. */
export const Markdown = memo(({ children }: { children: string }) => (
  <div className="markdown">
    <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
      {children}
    </ReactMarkdown>
  </div>
))
