<corpus>
<document id="d0">
<sentence id="s0" text="Bcr-Abl (">
<entity id="s0.e0" charOffset="0-2" text="Bcr"/>
<entity id="s0.e1" charOffset="4-6" text="Abl"/>
<tokenization tokenizer="t">
<token id="1" charOffset="0-3" text="Bcr" POS="NN"/><token id="2" charOffset="3-4" text="-" POS="-"/>
<token id="3" charOffset="4-7" text="Abl" POS="NN"/><token id="4" charOffset="8-9" text="(" POS="("/>
</tokenization>
<parse parser="one" tokenizer="t" pennstring="(S1 (NP (NN Bcr-Abl) (-LRB- -LRB-)))">
<dependency t1="3" t2="1" type="nn"/></parse>
<parse parser="two" tokenizer="t"><dependency t1="1" t2="3" type="dep"/></parse><pair id="p0" e1="s0.e0" e2="s0.e1" interaction="True"/>
</sentence>
</document>
<document id="d1">
<sentence id="s1" text="Bcr-Abl (">
<entity id="s1.e0" charOffset="0-2" text="Bcr"/>
<entity id="s1.e1" charOffset="4-6" text="Abl"/>
<tokenization tokenizer="t">
<token id="1" charOffset="0-3" text="Bcr" POS="NN"/><token id="2" charOffset="3-4" text="-" POS="-"/>
<token id="3" charOffset="4-7" text="Abl" POS="NN"/><token id="4" charOffset="8-9" text="(" POS="("/>
</tokenization>
<parse parser="one" tokenizer="t" pennstring="(S1 (NP (NN Bcr-Abl) (-LRB- -LRB-)))">
<dependency t1="3" t2="1" type="appos"/></parse>
<parse parser="two" tokenizer="t"><dependency t1="1" t2="3" type="dep"/></parse><pair id="p1" e1="s1.e0" e2="s1.e1" interaction="False"/>
</sentence>
</document>
<document id="d2">
<sentence id="s2" text="Bcr-Abl (">
<entity id="s2.e0" charOffset="0-2" text="Bcr"/>
<entity id="s2.e1" charOffset="4-6" text="Abl"/>
<tokenization tokenizer="t">
<token id="1" charOffset="0-3" text="Bcr" POS="NN"/><token id="2" charOffset="3-4" text="-" POS="-"/>
<token id="3" charOffset="4-7" text="Abl" POS="NN"/><token id="4" charOffset="8-9" text="(" POS="("/>
</tokenization>
<parse parser="one" tokenizer="t" pennstring="(S1 (NP (NN Bcr-Abl) (-LRB- -LRB-)))">
<dependency t1="3" t2="1" type="nn"/></parse>
<parse parser="two" tokenizer="t"><dependency t1="1" t2="3" type="dep"/></parse><pair id="p2" e1="s2.e0" e2="s2.e1" interaction="True"/>
</sentence>
</document>
<document id="d3">
<sentence id="s3" text="Bcr-Abl (">
<entity id="s3.e0" charOffset="0-2" text="Bcr"/>
<entity id="s3.e1" charOffset="4-6" text="Abl"/>
<tokenization tokenizer="t">
<token id="1" charOffset="0-3" text="Bcr" POS="NN"/><token id="2" charOffset="3-4" text="-" POS="-"/>
<token id="3" charOffset="4-7" text="Abl" POS="NN"/><token id="4" charOffset="8-9" text="(" POS="("/>
</tokenization>
<parse parser="one" tokenizer="t" pennstring="(S1 (NP (NN Bcr-Abl) (-LRB- -LRB-)))">
<dependency t1="3" t2="1" type="dep"/></parse>
<parse parser="two" tokenizer="t"><dependency t1="1" t2="3" type="dep"/></parse><pair id="p3" e1="s3.e0" e2="s3.e1" interaction="False"/>
</sentence>
</document>
</corpus>
